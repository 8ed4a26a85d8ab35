"""Turns the box heads' outputs into pixels and evidence.

This is kept out of the network, where TensorRT could do it in half precision: that holds whole
numbers only up to 2,048, and the cells of a 1080p frame number 32,640.
"""

import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.detection.layout import BEST_CELLS, BOX_OUTPUTS, LEVELS, REGION_PX
from drone_autonomy.core.types.arrays import Floats

LEAST_RAW_SCORE = 0.01
_PER_SIDE = (2, 1)
"""A cell of each level has this many default boxes each way."""
_CELL = np.repeat(np.arange(sum(BEST_CELLS)), np.repeat(np.square(_PER_SIDE), BEST_CELLS))
_LEVEL = (BEST_CELLS[0] <= _CELL).astype(int)
_WITHIN = np.arange(len(_CELL)) % np.square(_PER_SIDE)[_LEVEL]


def decode_boxes(
    cells: NDArray[np.int64], heads: Floats, region_columns: int, least_score: float
) -> Floats:
    """Return `OutputTensors.boxes`, from a row of outputs a default box. Most are too weak."""
    assert heads.shape == (len(_CELL), BOX_OUTPUTS)
    dirichlet = 1 + np.exp(np.minimum(heads[:, :2], 12))
    weak = (1 - least_score) * dirichlet[:, 0] < least_score * dirichlet[:, 1]
    kept = np.flatnonzero(~weak)  # NaN is kept, to be noticed
    heads, level = heads[kept], _LEVEL[kept]
    (spacing, side), per_side = np.array(LEVELS)[level].T, np.array(_PER_SIDE)[level]
    cell = np.divmod(cells[_CELL[kept]], region_columns * REGION_PX // (spacing * per_side))
    row, column = np.multiply(cell, per_side) + np.divmod(_WITHIN[kept], per_side) + 0.5
    side = side[:, None]
    centre = np.column_stack([column, row]) * spacing[:, None] + heads[:, 2:4] * side / 2
    size = side * np.exp(heads[:, 4:6].clip(-3, 3))
    nu, alpha, beta = np.split(np.logaddexp(0, heads[:, 6:18]) + 1e-4, 3, axis=1)
    spread = np.sqrt(beta * (1 + nu) / (nu * (alpha + 1))) * np.hstack([side / 2, side / 2, size])
    odds = np.exp(heads[:, 18:] - heads[:, 18:].max(1, keepdims=True))
    postures = odds / odds.sum(1, keepdims=True)
    columns = centre - size / 2, centre + size / 2, spread, dirichlet[kept], postures, _CELL[kept]
    return np.column_stack(columns).astype(np.float32)
