"""A search's finds in memory, by number, by view and by place."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.search.finds import Find, FindView

CELL_M = 25.0
EARTH_RADIUS_M = 6_371_000.0
Cell = tuple[int, ...]


class FindIndex:
    """Follows the record's rows of views. Each row has the revision that last changed it."""

    def __init__(self, search_name: str) -> None:
        self.revision = 0
        self.number_of: dict[str, int] = {}
        self._prefix = f"{search_name}-"
        self._views: dict[int, dict[str, FindView]] = defaultdict(dict)
        self._finds: dict[int, Find] = {}
        self._changed: dict[int, int] = {}
        """Each find's revision, the oldest first."""
        self._cells: dict[Cell, set[int]] = defaultdict(set)

    def put(self, view: FindView, number: int, revision: int) -> None:
        former = self.number_of.get(view.id, number)
        if former != number:
            del self._views[former][view.id]
        self.number_of[view.id], self._views[number][view.id] = number, view
        for each in {former, number}:
            self._finds.pop(each, None)
            self._changed.pop(each, None)
            self._changed[each] = revision
        self.revision = revision
        if view.place:
            self._cells[_cell(view.place.position)].add(number)

    def name(self, number: int) -> str:
        return f"{self._prefix}{number}"

    def number(self, name: str) -> int:
        """Give 0 for a name that is not of this search."""
        digits = name.upper().removeprefix(self._prefix)
        return int(digits) if digits.isdecimal() else 0

    def view(self, id_: str) -> FindView | None:
        return self._views[self.number_of[id_]][id_] if id_ in self.number_of else None

    def find(self, number: int) -> Find | None:
        if number not in self._finds and (views := self._views.get(number)):
            self._finds[number] = Find(number, self.name(number), tuple(views.values()))
        return self._finds.get(number)

    def finds(self, numbers: Iterable[int]) -> list[Find]:
        return [find for number in numbers if (find := self.find(number))]

    def changed_since(self, revision: int) -> Iterator[int]:
        for number in reversed(self._changed):
            if self._changed[number] <= revision:
                return
            yield number

    def near(self, position: LatLon, reach_m: float) -> set[int]:
        """Give the finds that have a view within reach, and some that are further."""
        cells = math.ceil(reach_m / CELL_M)
        around = product(*(range(index - cells, index + cells + 1) for index in _cell(position)))
        return {number for cell in around for number in self._cells.get(cell, ())}


def _cell(position: LatLon) -> Cell:
    """Give a cube in space, which has no seam at a pole or at the antimeridian."""
    north, east = map(math.radians, position)
    axes = math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)
    return tuple(math.floor(axis * EARTH_RADIUS_M / CELL_M) for axis in axes)
