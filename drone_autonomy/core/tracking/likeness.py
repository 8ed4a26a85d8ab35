"""How unlike two candidates look, by colours and shape, whichever way they point."""

from functools import lru_cache

import numpy as np

from drone_autonomy.core.tracking.appearance import figure_in
from drone_autonomy.core.types.arrays import Floats

LEAST_CHROMA = 4.0
"""Black, white and grey things are too like heads and wetsuits to be told from them."""
CHROMA_FLOOR = 10.0
LIGHTNESS_COST = 0.012
SHAPE_COST = 0.25

_QUANTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
_AXES = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0.7, 0.7), (0, 0.7, -0.7)])
"""In CIELAB: lightness, then four directions of hue."""
_LIGHTNESS, _HUES, _SHAPE = slice(0, 5), slice(5, 25), slice(25, 27)


@lru_cache(maxsize=512)
def signature(crop_jpeg: bytes) -> Floats | None:
    """Give the quantiles of a candidate's colours along each axis, and its log width and length."""
    figure = figure_in(crop_jpeg)
    if figure is None:
        return None
    parts = []
    for values in _AXES @ figure.lab.T:
        order = values.argsort()
        parts.append(values[order[figure.weight[order].cumsum().searchsorted(_QUANTILES)]])
    spread = np.linalg.eigvalsh(np.cov(figure.offset.T, aweights=figure.weight, bias=True))
    whole = np.concatenate([*parts, np.log(spread + 1e-4) / 2])
    return whole if _rms(whole, _HUES) >= LEAST_CHROMA else None


def distance(one: Floats, others: Floats) -> Floats:
    """Compare a signature with one or many. Hue counts for less among strong colours."""
    apart, chroma = others - one, (_rms(one, _HUES) + _rms(others, _HUES)) / 2
    hue = _rms(apart, _HUES) / (CHROMA_FLOOR + chroma)
    lightness, shape = _rms(apart, _LIGHTNESS), _rms(apart, _SHAPE)
    return np.asarray(hue + LIGHTNESS_COST * lightness + SHAPE_COST * shape)


def _rms(signatures: Floats, part: slice) -> Floats:
    return np.asarray(np.sqrt(np.mean(signatures[..., part] ** 2, axis=-1)))
