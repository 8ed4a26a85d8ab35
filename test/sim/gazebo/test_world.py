import sys
from contextlib import closing

import numpy as np
import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.rotation import matrix, to_compass
from drone_autonomy.core.geo.view import View
from drone_autonomy.sim import river
from drone_autonomy.sim.gazebo.world import GazeboWorld, Installation
from drone_autonomy.sim.scenario import Scenario
from drone_autonomy.sim.world import CAMERA, ORIGIN, Demand, camera_enu

SCENARIO = Scenario(
    duration_s=6,
    route_m=[(0, 0), (50, 0)],
    figures={"overalls": {"kind": "overalls", "at_m": (16, 3), "drift_mps": 1, "look": 1}},
)


@pytest.mark.heavy
def test_the_quadrotor_obeys_and_its_camera_shows_a_figure_where_it_is(gazebo, tmp_path):
    with closing(GazeboWorld(SCENARIO, Installation.find(gazebo), tmp_path)) as world:
        for _ in range(20):
            now = world.step(Demand((2.0, 1.0, 0.0), 0.05))
    assert now.position_m == pytest.approx((6.5, 3.3, 30), abs=1.5)
    assert to_compass(now.body_enu)[0] == pytest.approx(np.pi / 2 - 0.2, abs=0.06)

    view = View(CAMERA, ORIGIN, now.position_m[2], matrix(camera_enu(now.body_enu)))
    redness = now.image[..., 2].astype(int) - now.image[..., 0]
    pixel = np.median(np.argwhere(redness > 110), axis=0)[::-1]
    seen_m = view.to_ground(pixel[None])[0] + now.position_m[:2]
    assert seen_m == pytest.approx(river.place_of(SCENARIO.figures["overalls"], 4), abs=0.7)


@pytest.mark.heavy
def test_a_python_without_the_bindings_is_named(gazebo, tmp_path):
    installation = Installation.find(gazebo, sys.executable)
    with (
        closing(GazeboWorld(SCENARIO, installation, tmp_path)) as world,
        pytest.raises(InputError, match="lacks the Python bindings"),
    ):
        world.step(Demand())


def test_a_folder_without_gazebo_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no Gazebo in .*make sim"):
        Installation.find(tmp_path)


def test_the_gazebo_that_make_installed_is_found_unasked(gazebo, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert Installation.find().gz == gazebo / "bin" / "gz"
