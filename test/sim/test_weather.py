import cv2
import numpy as np
import pytest

from drone_autonomy.sim.weather import FITTED, HELD_OUT, TAGS, UNTRAINED, spoil

every_kind = pytest.mark.parametrize("kind", FITTED + UNTRAINED + HELD_OUT)


def ground(height=128, width=160):
    coarse = np.random.default_rng(0).integers(40, 200, (height // 4 + 1, width // 4 + 1, 3))
    return cv2.resize(coarse.astype(np.uint8), (width, height))


def spoiled(image, kind, severity, seed=0):
    return spoil(image, kind, severity, np.random.default_rng(seed))


def test_held_out_kinds_are_not_fitted_and_every_kind_has_a_tag_entry():
    assert not {*FITTED, *UNTRAINED} & set(HELD_OUT)
    assert set(TAGS) == {*FITTED, *UNTRAINED, *HELD_OUT}


@every_kind
def test_severity_makes_it_worse(kind):
    def damage(severity):
        copies = [spoiled(ground(), kind, severity, seed) for seed in range(4)]
        return np.mean([cv2.absdiff(copy, ground()) for copy in copies])

    assert damage(0.05) < damage(0.5) < damage(1)


@every_kind
def test_the_draws_do_not_depend_on_the_pixels(kind):
    first, second = np.random.default_rng(3), np.random.default_rng(3)
    spoil(ground(), kind, 0.6, first)
    spoil(np.zeros_like(ground()), kind, 0.6, second)
    assert first.random() == second.random()


@every_kind
@pytest.mark.parametrize("size", [(1, 1), (7, 33), (600, 90)])
def test_any_size_keeps_its_shape_and_grey_stays_grey(kind, size):
    grey = np.repeat(ground(*size)[..., :1], 3, axis=2)
    result = spoiled(grey, kind, 0.7)
    assert (result.shape, result.dtype) == (grey.shape, np.uint8)
    assert np.ptp(result, axis=2).max() == 0


@pytest.mark.parametrize(("kind", "severity", "cause"), [("hail", 0.5, "hail"), ("fog", 2, "2")])
def test_a_bad_request_names_its_cause(kind, severity, cause):
    with pytest.raises(ValueError, match=cause):
        spoiled(ground(), kind, severity)
