"""Tiles that unlearn the false alarms of one rendered backdrop, and change nothing else."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from drone_autonomy.core.errors import InputError
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.tiles import SIDE, Taught, Tile, Tiles, tile_of
from drone_autonomy.sim.scenes import BACKDROPS, render_scene


class QuieteningTiles:
    """Every other tile is of the backdrop. The rest rehearse the images and the other backdrops."""

    def __init__(
        self, images: Sequence[LabelledImage], backgrounds: Path | None, seed: int, backdrop: str
    ) -> None:
        if backdrop not in BACKDROPS:
            raise InputError(f"there is no backdrop '{backdrop}': give {', '.join(BACKDROPS)}")
        # A shore holds some sea, and rehearsing it would teach the same false alarms again.
        others = [name for name in BACKDROPS if name not in (backdrop, "shore")]
        self._backdrop, self._rehearsal = backdrop, Tiles(images, backgrounds, seed, others)

    def __getitem__(self, index: int) -> Tile:
        if index % 2:
            return self._rehearsal[index]._replace(taught=Taught.NOTHING)
        rng = np.random.default_rng([self._rehearsal.seed, index])
        scene = render_scene(rng, self._rehearsal.grounds, SIDE, [self._backdrop])
        return tile_of(scene)._replace(taught=Taught.PRESENCE)
