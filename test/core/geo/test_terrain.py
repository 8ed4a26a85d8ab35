import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import places as benchmark
from benchmarks.hills import HOME, level, ridges, settings_over, slope, true_end
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo import heights, projection
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.earth import moved, offset_m
from drone_autonomy.core.geo.heights import with_height_agl
from drone_autonomy.core.geo.projection import locate, resolutions_m
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.geo.terrain import terrain_of
from drone_autonomy.core.geo.view import view_of
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Datum, Frame, Height, Pose
from test.core.tracking.flights import CALM, person

CAMERA = camera_from_fov(1280, 720, 70)
VALLEY = moved(HOME, 0, -400)  # 231 m below HOME, on the slope


def wall(east_m, north_m):
    """A plateau 40 m high, which ends in a cliff 100 m north."""
    return np.where(north_m < 100, 740.0, 700.0)


def holed(east_m, north_m):
    return np.where(np.hypot(east_m, north_m - 60) < 40, np.nan, slope(east_m, north_m))


@pytest.fixture(scope="module")
def over(tmp_path_factory):
    folder = tmp_path_factory.mktemp("terrain")
    return {each: settings_over(each, folder) for each in (level, slope, ridges, wall, holed)}


def pose(*measured, heading_deg=0, pitch_deg=-45, position=HOME, **more):
    aim = from_compass(math.radians(heading_deg), math.radians(pitch_deg))
    return Pose(position, None, aim, heights=measured or (Height(Datum.GROUND, 60),), **more)


def view(at, geo):
    return view_of(CAMERA, at, 1280, 720, geo)


def place_of(at, geo, pixel=(640, 360)):
    return locate(view(at, geo), [person(*pixel)], geo)[0]


@pytest.mark.parametrize("ground", [level, slope, ridges])
@pytest.mark.parametrize("heading_deg", [0, 100, 200])
def test_a_ray_ends_where_it_first_meets_the_ground(over, ground, heading_deg):
    seen = view(
        pose(Height(Datum.SEA_LEVEL, 830), heading_deg=heading_deg, pitch_deg=-70), over[ground]
    )
    pixels = np.array([[640.0, 360], [100, 100], [1200, 700]])
    truth = [true_end(ground, (0, 0, 830), ray) for ray in seen.rays(pixels)]
    assert seen.to_ground(pixels) == pytest.approx(np.array(truth), abs=1.5)
    assert seen.to_pixels(seen.to_ground(pixels)) == pytest.approx(pixels, abs=0.5)


@pytest.mark.parametrize(
    "height",
    [
        Height(Datum.GROUND, 60),
        Height(Datum.TAKEOFF, 60 - 231),
        Height(Datum.SEA_LEVEL, 760 - 231),
        Height(Datum.ELLIPSOID, 760 - 231 + 48),
    ],
    ids=lambda height: height.above.value,
)
def test_each_datum_gives_the_same_height_far_below_the_launch_point(over, height):
    geo = over[slope].model_copy(update={"geoid_m": 48.0, "takeoff": "47.25, 11.5"})
    assert with_height_agl(pose(height, position=VALLEY), geo).height_agl_m == pytest.approx(
        60, abs=0.5
    )


@pytest.mark.parametrize(
    ("height", "ground", "reason"),
    [
        (Height(Datum.TAKEOFF, -20), None, heights.BELOW_TAKEOFF),
        (Height(Datum.SEA_LEVEL, 760), None, heights.NO_TERRAIN),
        (Height(Datum.ELLIPSOID, 800), slope, heights.NO_GEOID),
        (Height(Datum.TAKEOFF, 60), slope, heights.NO_TAKEOFF),
        (Height(Datum.SEA_LEVEL, 650), slope, heights.UNDERGROUND),
    ],
)
def test_a_height_that_cannot_be_tied_to_the_ground_gives_no_view(over, height, ground, reason):
    assert view(pose(height), over.get(ground, GeoSettings())) == reason


def test_a_launch_point_with_latitude_and_longitude_swapped_is_named(over):
    geo = over[slope].model_copy(update={"takeoff": "11.5,47.25"})
    assert view(pose(Height(Datum.TAKEOFF, 60)), geo) == heights.TAKEOFF_ELSEWHERE


def test_on_a_plain_the_launch_point_is_not_needed(over):
    assert place_of(pose(Height(Datum.TAKEOFF, 60), pitch_deg=-80), over[level]).error_m < 6


def test_heights_that_disagree_widen_the_radius(over):
    both = pose(Height(Datum.GROUND, 40), Height(Datum.SEA_LEVEL, 760, 3))
    assert math.dist(offset_m(HOME, place_of(both, over[level]).position), (0, 60)) > 19
    assert place_of(both, over[level]).error_m > 20


def test_a_level_camera_places_a_person_on_a_hillside_and_nobody_in_the_sky(over):
    uphill = place_of(pose(pitch_deg=0), over[slope])
    assert offset_m(HOME, uphill.position) == pytest.approx((0, 104), abs=1)
    assert place_of(pose(pitch_deg=-20, heading_deg=180), over[slope]) is None
    frame = Frame(0, CALM, CAMERA, pose(pitch_deg=-30, heading_deg=180))
    sky, near = resolutions_m(frame, np.array([[640.0, 0], [640, 720]]), over[slope])
    assert math.isnan(sky)
    assert 0.1 < near < 0.2


def test_a_ray_that_grazes_an_edge_may_end_beyond_it(over):
    near, grazing = (place_of(pose(pitch_deg=each), over[wall]) for each in (-45, -34.5))
    assert (near.caveat, grazing.caveat) == ("", projection.RIDGE)
    assert grazing.error_m > 55


def test_a_cliff_hides_the_ground_at_its_foot(over):
    north = np.array([[0.0, 0], [0, 50], [0, 125], [0, 150], [0, 190], [0, 5000], [np.nan, 0]])
    assert view(pose(), over[wall]).in_sight(north).tolist() == [1, 1, 0, 0, 1, 0, 0]


def test_an_even_slope_hides_nothing(over):
    around = np.random.default_rng(0).uniform(-400, 400, (2000, 2))
    assert view(pose(), over[slope]).in_sight(around).all()


def test_in_a_void_the_radius_grows_and_no_ground_is_in_sight(over):
    whole, guessed = (place_of(pose(pitch_deg=-25), over[each]) for each in (slope, holed))
    assert guessed.caveat == projection.TERRAIN_GAP
    assert guessed.error_m > whole.error_m + 10
    assert not view(pose(), over[holed]).in_sight(np.array([[0.0, 60]]))[0]
    profile_m = terrain_of(over[holed]).profile_m(HOME, moved(HOME, 0, 200))
    assert profile_m[[0, -1]] == pytest.approx([700, 815.5], abs=0.2)
    assert np.isnan(profile_m).any()


def test_far_off_the_terrain_the_ground_is_taken_as_level(over):
    away = moved(HOME, 5000, 0)
    assert terrain_of(over[slope]).height_m(away) is None
    assert place_of(pose(position=away), over[slope]).caveat == projection.LEVEL_ASSUMED


def test_with_no_terrain_the_radius_grows_with_the_way_from_the_launch_point_and_the_slant():
    def radius_m(away_m, pitch_deg):
        at = pose(Height(Datum.TAKEOFF, 60), pitch_deg=pitch_deg, takeoff=moved(HOME, away_m, 0))
        return place_of(at, GeoSettings()).error_m

    assert radius_m(0, -90) < 6 < radius_m(0, -70) < radius_m(200, -70) < radius_m(200, -50)


@pytest.mark.parametrize("heading_deg", [0, 90, 180])
def test_with_no_terrain_a_person_on_a_steep_slope_is_inside_the_radius(heading_deg):
    at, geo = pose(heading_deg=heading_deg, pitch_deg=-50), GeoSettings()
    truth = true_end(slope, (0, 0, 760), view(at, geo).rays(np.array([[640.0, 360]]))[0])
    place = place_of(at, geo)
    assert math.dist(offset_m(HOME, place.position), truth) < place.error_m
    assert place.caveat == projection.LEVEL_ASSUMED


def test_a_stored_pose_follows_the_terrain_that_is_given_later(over):
    stored = replace(
        pose(Height(Datum.TAKEOFF, 60), position=VALLEY, takeoff=HOME), height_agl_m=60
    )
    assert view(stored, over[slope]).height_agl_m == pytest.approx(291, abs=1)


@pytest.mark.parametrize("content", [None, b"", b"II*\0 a GeoTIFF", "cut"])
def test_a_file_that_is_no_grid_is_refused_by_name(over, tmp_path, content):
    path = tmp_path / "hills.npz"
    if content == "cut":
        terrain_of(over[ridges]).save(path)
        content = path.read_bytes()[:2000] + bytes(500) + path.read_bytes()[2500:]
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"hills\.npz"):
        terrain_of(GeoSettings(terrain=str(path)))


def test_the_radius_holds_the_truth_19_times_in_20_through_late_and_broken_telemetry(tmp_path):
    results = benchmark.measure(540, tmp_path)
    for word in ("terrain", "no terrain"):
        chosen = [each for name, some in results.items() if word in name for each in some]
        placed, inside, _ = benchmark.summary(chosen)
        assert placed > 0.75
        assert inside >= 0.95
