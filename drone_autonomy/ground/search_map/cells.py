"""What one cell of the search map remembers, and the probability that follows from it."""

import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.types.arrays import Floats

Cells = NDArray[np.void]

CELL = np.dtype(
    [
        ("looked", "?"),
        ("overflown", "?"),  # it was in view from near enough to be searched
        ("last_look_s", "f8"),
        ("best_look", "f4"),  # of the latest pass, as are the next two
        ("sweep_rad", "f4"),  # how far the line of sight has turned
        ("this_pass", "f4"),
        ("earlier", "f4"),  # like `this_pass`, what the chances would give if independent
        ("best_ever", "f4"),
        ("weight", "f4"),  # the looks' summed recall
        ("canopy", "f4"),  # summed over the looks, each by its recall
        ("cause", "u1"),  # of the last near look's shortfall
    ]
)
NEW_ANGLE_RAD, MOST_CHANCES = 0.25, 3.0
"""A pass is worth one more chance for each such turn of the line of sight, up to a limit."""
NEW_PASS_S = 30.0
"""Ground must have been out of view for this long before a look at it starts a new pass."""
INDEPENDENT_SHARE = 0.3
"""Whoever was missed once is mostly missed again, so more chances give only this much of the gain
that independent ones would."""
MOST_PROBABLE = 0.95


def note_look(cells: Cells, stamp_s: float, near: NDArray[np.bool_], cause: int) -> None:
    """Count a look, trusted or not."""
    returned = stamp_s - cells["last_look_s"] > NEW_PASS_S
    cells["earlier"] += returned * (1 - cells["earlier"]) * cells["this_pass"]
    for name in ("best_look", "sweep_rad", "this_pass"):
        cells[name] *= ~returned
    cells["last_look_s"] = stamp_s
    cells["looked"] = True
    cells["overflown"] |= near
    cells["cause"][near] = cause


def credit(cells: Cells, recall: Floats, turned_rad: Floats, canopy: Floats) -> None:
    """Add a look. Only a new angle is a new chance, so hovering adds nothing.

    A poor look is worth its share of the best one's chance, and weighs as little on the canopy.
    """
    best = np.maximum(cells["best_look"], recall).clip(1e-6)
    cells["sweep_rad"] += turned_rad * np.minimum(cells["best_look"], recall) / best
    cells["best_look"] = np.maximum(cells["best_look"], recall)
    chances = np.minimum(1 + cells["sweep_rad"] / NEW_ANGLE_RAD, MOST_CHANCES)
    cells["this_pass"] = 1 - (1 - cells["best_look"]) ** chances
    cells["best_ever"] = np.maximum(cells["best_ever"], recall)
    cells["weight"] += recall
    cells["canopy"] += recall * canopy


def open_share(cells: Cells) -> Floats:
    """Return how much of each cell can be seen from the air. Mostly trees counts as none."""
    canopy = cells["canopy"] / np.maximum(cells["weight"], 1e-6)
    return np.where(canopy > 0.5, 0, 1 - canopy)


def in_the_open(cells: Cells) -> Floats:
    """Return the probability of finding a person whom no tree hides."""
    independent = cells["earlier"] + (1 - cells["earlier"]) * cells["this_pass"]
    found = cells["best_ever"] + INDEPENDENT_SHARE * (independent - cells["best_ever"])
    return np.asarray(np.minimum(found, MOST_PROBABLE))


def probability(cells: Cells) -> Floats:
    return in_the_open(cells) * open_share(cells)
