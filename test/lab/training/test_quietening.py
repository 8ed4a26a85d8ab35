"""The tiles of `train --quieten`."""

import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.lab.training.quietening import QuieteningTiles
from drone_autonomy.lab.training.tiles import Taught
from drone_autonomy.sim.ground.terrain import WATER


def test_only_the_named_backdrop_is_taught_and_it_is_never_rehearsed():
    source = QuieteningTiles([], None, seed=0, backdrop="sea")
    lessons = {
        (tile.taught, bool((tile.terrain == WATER).all()))
        for tile in map(source.__getitem__, range(12))
    }
    assert lessons == {(Taught.PRESENCE, True), (Taught.NOTHING, False)}


def test_an_unknown_backdrop_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"no backdrop 'lake'.*sea, shore"):
        QuieteningTiles([], None, seed=0, backdrop="lake")
