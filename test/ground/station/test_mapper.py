from contextlib import closing

from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.station.mapper import HeardLook, Mapper
from drone_autonomy.io.journal import Journal
from test.ground.station.helpers import RIVER
from test.waiting import wait_for

POSE = Pose(RIVER, 30.0, from_compass(0, -1.5, 0))
LOOK = Look(7.0, 1280, 720, camera_from_fov(1280, 720, 70), POSE, expected_recall=0.9)


def test_the_map_outlives_a_restart_and_a_repeated_look_counts_once(tmp_path):
    settings = Settings(fleet=FleetSettings(journal=str(tmp_path / "station.sqlite")))
    with closing(Mapper(settings)) as mapper:
        mapper.on_look("a", LOOK)
        searched_m2 = wait_for(lambda: mapper.survey.searched_m2)
    with closing(Mapper(settings)) as mapper:
        assert wait_for(lambda: mapper.survey.searched_m2) == searched_m2
        mapper.on_look("a", LOOK)
        mapper.on_look("b", LOOK)
    with closing(Journal(tmp_path / "station_map.sqlite")) as journal:
        assert [heard.drone for heard in journal.read(HeardLook)] == ["a", "b"]
