import numpy as np
import pytest

from drone_autonomy.core.tracking.sightings import sighting_ids
from drone_autonomy.core.types.decisions import Mode, State
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.core.types.observations import Observation, Sighting
from drone_autonomy.core.types.reliability import Reliability
from drone_autonomy.io.overlay import draw_overlay

GREY = np.full((1080, 1920, 3), 128, np.uint8)
GREY.flags.writeable = False


def observed(*sightings, reasons=()):
    return Observation(1.0, 1920, 1080, (), sightings, Reliability(reasons=reasons))


def test_low_uncertainty_is_green_and_high_is_red():
    sure = Sighting(1, Box(400, 600, 40, 40), 0.9, 0.0, 0.0, 1.0)
    unsure = Sighting(2, Box(1400, 600, 40, 40), 0.9, 1.0, 0.0, 1.0)
    canvas = draw_overlay(GREY, observed(sure, unsure))
    assert canvas.shape == (540, 960, 3)
    assert canvas[310, 196].argmax() == 1
    assert canvas[310, 696].argmax() == 2


def test_a_live_sighting_has_as_short_a_label_as_a_replayed_one():
    live, replayed = (
        Sighting(next(sighting_ids(run)), Box(400, 600, 40, 40), 0.9, 0.0, 0.0, 1.0)
        for run in (45_736, 0)
    )
    assert np.array_equal(*(draw_overlay(GREY, observed(each)) for each in (live, replayed)))


def test_the_mode_and_the_reason_are_shown():
    pictures = [
        draw_overlay(GREY, observed(reasons=reasons), State(1.0, mode)).tobytes()
        for mode in (Mode.SEARCHING, Mode.TRACKING)
        for reasons in (("snow",), ("fog",))
    ]
    assert len(set(pictures)) == 4


@pytest.mark.parametrize("shape", [(1, 1), (240, 320), (1, 4000)])
def test_any_picture_and_a_target_far_outside_it_can_be_drawn(shape):
    gone = Sighting(1, Box(-1e12, 1e12, 40, 40), 0.1, 0.5, 0.0, 0.0)
    image = np.zeros((*shape, 3), np.uint8)
    canvas = draw_overlay(image, observed(gone), State(1.0, Mode.REACQUIRING, target=1))
    assert canvas.shape[1] == min(shape[1], 960)
    assert not image.any()
