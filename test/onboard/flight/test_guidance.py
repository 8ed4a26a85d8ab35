import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from drone_autonomy.core.geo.earth import metres_a_degree
from drone_autonomy.core.geo.terrain import Terrain
from drone_autonomy.core.settings.flight import FlightSettings
from drone_autonomy.core.types.decisions import Action, FlightCommand
from drone_autonomy.core.types.geometry import LatLon, Place
from drone_autonomy.onboard.flight.aircraft import Aircraft
from drone_autonomy.onboard.flight.guidance import Guidance
from drone_autonomy.onboard.flight.vectors import moved, vector

HOME = LatLon(-35.36, 179.9999)
CRUISING = Aircraft(HOME, 530.0, 30.0, 0.0, math.pi / 2, has_gimbal=True)
BAY = (-20 - 20j, 60 - 20j, 60 + 10j, 10 + 10j, 10 + 14j, 60 + 14j, 60 + 60j, -20 + 60j)


def track(person):
    return FlightCommand(0.0, Action.TRACK, place=Place(moved(HOME, person), 2.0))


def fence(corners):
    return tuple(degrees for corner in corners for degrees in moved(HOME, corner))


def fly(guidance, command, aircraft=CRUISING, steps=40):
    """Jump to each setpoint in turn, and return them."""
    setpoints = []
    for now_s in range(steps):
        guidance.on_command(now_s, command)
        setpoints.append(to := guidance.steer(now_s, aircraft))
        height_m = aircraft.height_agl_m + to.altitude_m - aircraft.altitude_m
        aircraft = replace(
            aircraft, position=to.position, altitude_m=to.altitude_m, height_agl_m=height_m
        )
    return setpoints


@pytest.mark.parametrize("action", [Action.HOLD, Action.TRACK, Action.REPOSITION])
@pytest.mark.parametrize("place", [None, Place(LatLon(math.nan, 0), 1), Place(HOME, 1, math.inf)])
def test_a_command_with_no_usable_place_holds(action, place):
    last = fly(Guidance(FlightSettings()), FlightCommand(0.0, action, place=place))[-1]
    assert abs(vector(HOME, last.position)) < 0.01
    assert (last.altitude_m, last.heading_rad) == (530, 0)


def test_a_mission_that_is_taking_off_or_landing_is_left_alone():
    guidance = Guidance(FlightSettings())
    guidance.on_command(0.0, track(5))
    assert guidance.steer(0.0, replace(CRUISING, height_agl_m=8.0)) is None


def test_a_stale_command_does_not_start_an_excursion():
    guidance = Guidance(FlightSettings())
    guidance.on_command(0.0, track(5))
    assert guidance.steer(2.0, CRUISING) is None


def test_it_descends_only_when_told_to():
    assert fly(Guidance(FlightSettings()), track(40))[-1].altitude_m == 530
    assert fly(Guidance(FlightSettings(track_height_m=20)), track(40))[-1].altitude_m == 520


def test_rising_ground_lifts_the_aircraft():
    guidance = Guidance(FlightSettings())
    fly(guidance, track(40), steps=1)
    last = fly(guidance, track(40), replace(CRUISING, height_agl_m=9.0))[-1]
    assert (last.altitude_m, last.limit) == (536, "height floor")


def terrain(profile_m):
    """Return ground that is the same from west to east, with a row each 10 m from 50 m south."""
    grid_m = np.repeat(np.array(profile_m, np.float32)[:, None], 11, axis=1)
    steps_deg = tuple(10 / each for each in metres_a_degree(HOME.latitude_deg))
    return Terrain(grid_m, np.zeros(grid_m.shape, np.uint16), moved(HOME, -50 - 50j), steps_deg)


def test_it_climbs_before_a_ridge_and_keeps_the_floor_all_the_way_over_and_back():
    ground = terrain([500] * 9 + [530, 560, 530] + [500] * 9)
    guidance, aircraft, lowest_m = Guidance(FlightSettings(), ground), CRUISING, math.inf
    for now_s, command in enumerate([track(130)] * 40 + [FlightCommand(0.0, Action.SEARCH)] * 40):
        guidance.on_command(now_s, command)
        if (to := guidance.steer(now_s, aircraft)) is None:
            break
        highest_m = ground.profile_m(aircraft.position, to.position).max()
        lowest_m = min(lowest_m, min(aircraft.altitude_m, to.altitude_m) - highest_m)
        height_m = to.altitude_m - ground.height_m(to.position)
        aircraft = replace(
            aircraft, position=to.position, altitude_m=to.altitude_m, height_agl_m=height_m
        )
        if now_s == 39:
            assert vector(HOME, to.position).real == pytest.approx(118, abs=0.5)
    assert to is None
    assert 14.9 < lowest_m < 17


def test_it_does_not_fly_off_the_terrain_that_it_knows():
    last = fly(Guidance(FlightSettings(), terrain([500] * 11)), track(300))[-1]
    assert 45 < vector(HOME, last.position).real < 56
    assert last.limit == "terrain ahead"


def test_it_goes_back_the_way_it_came_when_the_fence_bars_the_straight_way():
    guidance, aircraft = Guidance(FlightSettings(fence_deg=fence(BAY))), CRUISING
    aircraft = replace(aircraft, position=moved(HOME, 40))
    for person in (12, 12 + 30j, 52 + 30j):
        aircraft = replace(
            aircraft, position=fly(guidance, track(person), aircraft, 5)[-1].position
        )
    assert abs(vector(HOME, aircraft.position) - (40 + 30j)) < 1
    for _ in range(30):
        if (to := guidance.steer(0.0, aircraft, recalled=True)) is None:
            break
        aircraft = replace(aircraft, position=to.position, camera_tilt_rad=to.camera_tilt_rad)
    assert (to, round(abs(vector(HOME, aircraft.position) - 40))) == (None, 0)


def test_it_follows_no_further_than_the_longest_excursion():
    last = fly(Guidance(FlightSettings(max_excursion_m=100)), track(500j))[-1]
    assert 99 < abs(vector(HOME, last.position)) <= 100.01
    assert last.limit == "geofence"


def test_a_search_outside_the_fence_does_not_lengthen_the_excursion():
    far_field = fence((-300 + 500j, 300 + 500j, 300 + 900j, -300 + 900j))
    guidance = Guidance(FlightSettings(max_excursion_m=100, fence_deg=far_field))
    assert abs(vector(HOME, fly(guidance, track(500j))[-1].position)) <= 100.01


def test_an_aircraft_that_drifts_over_the_fence_is_brought_back():
    guidance = Guidance(FlightSettings(max_excursion_m=100))
    fly(guidance, track(500j))
    back = fly(guidance, track(500j), replace(CRUISING, position=moved(HOME, 103j)), steps=1)[0]
    assert 99 < abs(vector(HOME, back.position)) <= 100.02


def test_it_does_not_cut_across_a_bay_in_the_fence():
    guidance = Guidance(FlightSettings(fence_deg=fence(BAY)))
    last = fly(guidance, track(52 + 40j), replace(CRUISING, position=moved(HOME, 40)))[-1]
    assert 9 < vector(HOME, last.position).imag <= 10.01


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.complex_numbers(max_magnitude=2000))
def test_no_target_takes_it_through_a_limit(person):
    square = fence((-50 - 50j, 50 - 50j, 50 + 50j, -50 + 50j))
    before = 0j
    for setpoint in fly(Guidance(FlightSettings(fence_deg=square)), track(person), steps=10):
        at = vector(HOME, setpoint.position)
        assert max(abs(at.real), abs(at.imag)) < 50.05
        assert abs(at - before) < 27.01
        before = at


@pytest.mark.parametrize(
    "values",
    [{"fence_deg": (1, 2, 3, 4)}, {"fence_deg": (120, 1, 121, 1, 121, 2)}, {"track_height_m": 5}],
)
def test_senseless_limits_are_refused(values):
    with pytest.raises(ValidationError):
        FlightSettings(**values)
