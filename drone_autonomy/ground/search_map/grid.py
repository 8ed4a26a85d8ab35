"""Lays looks on a grid of cells."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.geo.view import View, view_of
from drone_autonomy.core.reliability.credit import (
    WIDEST_COSINE,
    centre_depth_m,
    credit_of,
    is_placed,
)
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.search_map.cells import (
    CELL,
    Cells,
    credit,
    in_the_open,
    note_look,
    open_share,
    probability,
)
from drone_autonomy.ground.search_map.patch import Patch
from drone_autonomy.ground.search_map.survey import UNDER_TREES, Point, Survey
from drone_autonomy.ground.search_map.tracing import BETWEEN_LANES, trace

TILE_CELLS = 256
"""The map is kept in tiles, so a long river or one wild fix costs only the ground it touches."""
LOOK_INTERVAL_S = 0.2
HARD_TO_SEE, UNPLACED = "hard to see", "position unsure"


class LookOrigin(NamedTuple):
    """Where one look was taken from, and the width of ground that it showed."""

    below: Point
    height_agl_m: float
    swath_m: float


@dataclass
class _Camera:
    """Where and when one drone's camera last looked."""

    path: list[Point]
    stamp_s: float
    clock_s: float
    """The map's time at that stamp."""


class SearchMap:
    """Looks from any number of drones, laid on one grid."""

    def __init__(self, settings: GeoSettings) -> None:
        self._settings = settings
        self.origin: LatLon | None = None
        self.cell_m = settings.map_cell_m
        self.flown: list[LookOrigin] = []
        self._tiles: dict[tuple[int, int], Cells] = {}
        self._patches: dict[tuple[int, int], Patch | None] = {}
        """Of the tiles that no look has touched since."""
        self._causes = [BETWEEN_LANES, HARD_TO_SEE, UNDER_TREES]
        self._cameras: dict[tuple[str, str], _Camera] = {}
        """By the drone's name and the camera's."""
        self._clock_s = 0.0
        """The map's own time, since the drones' clocks need not agree."""
        self.unplaced: Counter[str] = Counter()
        """How many frames had no place, by reason."""

    @property
    def paths(self) -> tuple[list[Point], ...]:
        """Each drone's way, as the camera that followed most of it has it."""
        longest_last = sorted(self._cameras.items(), key=lambda each: len(each[1].path))
        paths = {drone: list(camera.path) for (drone, _), camera in longest_last}
        return tuple(paths[drone] for drone in dict.fromkeys(drone for drone, _ in self._cameras))

    def elapse(self, seconds: float) -> None:
        """Let time pass with no look, as between two sorties."""
        self._clock_s += seconds
        for camera in self._cameras.values():
            camera.stamp_s = math.inf

    def patches(self) -> list[Patch]:
        """Give all the ground that was looked at."""
        for key in self._tiles.keys() - self._patches.keys():
            self._patches[key] = self._patch(*key)
        return [patch for key in self._tiles if (patch := self._patches[key])]

    def add(self, look: Look, drone: str = "") -> None:
        view = view_of(look.camera, look.pose, look.width, look.height, self._settings)
        if isinstance(view, str):
            self.unplaced[view] += 1
            return
        self.origin = self.origin or view.position
        below = offset_m(self.origin, view.position)
        cell_m = self._settings.map_cell_m
        key = drone, look.camera_name
        camera = self._cameras.setdefault(key, _Camera([below], math.inf, self._clock_s))
        step_s = look.stamp_s - camera.stamp_s
        moved_m = math.dist(camera.path[-1], below)
        if moved_m >= cell_m:
            camera.path.append(below)
        elif 0 < step_s < LOOK_INTERVAL_S:
            return
        else:
            moved_m = 0.0  # the wander of a hover must not add up
        camera.stamp_s = look.stamp_s
        camera.clock_s = camera.clock_s + step_s if step_s > 0 else self._clock_s
        self._clock_s = max(self._clock_s, camera.clock_s)
        swath_m = view.height_agl_m * view.camera.width / view.camera.focal_px[0]
        self.flown.append(LookOrigin(below, view.height_agl_m, swath_m))
        self._lay(look, view, below, moved_m)

    def probability_at(self, position: LatLon) -> float:
        if self.origin is None:
            return 0.0
        (east, column), (north, row) = (
            divmod(self._index(metres), TILE_CELLS) for metres in offset_m(self.origin, position)
        )
        tile = self._tiles.get((east, north))
        return 0.0 if tile is None else float(probability(tile[row, column : column + 1])[0])

    def survey(self) -> Survey:
        """Trace the map as it stands."""
        return trace(self)

    def _lay(self, look: Look, view: View, below: Point, moved_m: float) -> None:
        cause = self._cause_index(look.reason or HARD_TO_SEE if is_placed(view) else UNPLACED)
        centre_m = centre_depth_m(view)
        for cells, centres in self._cells_near(view, below, 2 * centre_m / WIDEST_COSINE):
            earned = credit_of(look, view, centre_m, (centres - below).reshape(-1, 2))
            shown = earned.shown.reshape(cells.shape)
            seen = cells[shown]
            note_look(seen, self._clock_s, earned.near, cause)
            credit(seen, earned.recall, moved_m / earned.range_m, earned.canopy)
            cells[shown] = seen

    def _cause_index(self, cause: str) -> int:
        if cause not in self._causes and len(self._causes) < 256:
            self._causes.append(cause)
        return self._causes.index(cause if cause in self._causes else HARD_TO_SEE)

    def _cells_near(
        self, view: View, below: Point, reach_m: float
    ) -> Iterator[tuple[Cells, NDArray[np.float64]]]:
        """Yield the part of each tile that the view may touch, with its cells' centres."""
        size = np.array([view.camera.width, view.camera.height])
        rim = view.to_ground(np.array(list(product(np.linspace(0, 1, 5), repeat=2))) * size)
        low = np.nan_to_num(rim, nan=-reach_m).min(axis=0).clip(-reach_m, reach_m) + below
        high = np.nan_to_num(rim, nan=reach_m).max(axis=0).clip(-reach_m, reach_m) + below
        spans = []
        for first_m, last_m in zip(low.tolist(), high.tolist(), strict=True):
            index = np.arange(self._index(first_m), self._index(last_m) + 1)
            spans.append(np.split(index, np.flatnonzero(index[1:] % TILE_CELLS == 0) + 1))
        for east, north in product(*spans):
            (tile_east, left), (tile_north, top) = (
                divmod(int(index[0]), TILE_CELLS) for index in (east, north)
            )
            key = tile_east, tile_north
            if key not in self._tiles:
                self._tiles[key] = np.zeros((TILE_CELLS, TILE_CELLS), CELL)
            self._patches.pop(key, None)
            centres = np.stack(np.meshgrid(east, north), axis=2) + 0.5 - TILE_CELLS // 2
            cells = self._tiles[key][top : top + len(north), left : left + len(east)]
            yield cells, centres * self._settings.map_cell_m

    def _index(self, metres: float) -> int:
        """Return a row or column. The origin lies in the middle of its tile."""
        return math.floor(metres / self._settings.map_cell_m) + TILE_CELLS // 2

    def _patch(self, east: int, north: int) -> Patch | None:
        """Give the part of a tile that was looked at, if any was."""
        tile, least = self._tiles[east, north], self._settings.searched_probability
        left, top, width, height = cv2.boundingRect(tile["looked"].astype(np.uint8))
        if not width:
            return None
        corner = (east - 0.5) * TILE_CELLS + left, (north - 0.5) * TILE_CELLS + top
        cells = tile[top : top + height, left : left + width]
        chance, looked = probability(cells), cells["looked"].copy()
        # Trees are to blame where the ground would count as searched without them.
        on_foot = (chance < least) & ((open_share(cells) == 0) | (in_the_open(cells) >= least))
        return Patch(
            corner=(corner[0] * self.cell_m, corner[1] * self.cell_m),
            cell_m=self.cell_m,
            probability=chance,
            looked=looked,
            searched=looked & (chance >= least),
            overflown=cells["overflown"].copy(),
            on_foot=looked & on_foot,
            cause=np.where(on_foot, np.uint8(self._causes.index(UNDER_TREES)), cells["cause"]),
            causes=self._causes,
        )
