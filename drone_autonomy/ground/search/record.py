"""A search: a folder with an id, into which live drones and replayed cards write."""

import threading
import time
import uuid
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.search.database import RECORD, Database, decode, encode
from drone_autonomy.ground.search.find_store import FindStore
from drone_autonomy.ground.search.log import SearchLog
from drone_autonomy.ground.search_map.grid import SearchMap
from drone_autonomy.ground.search_map.segments import Segment
from drone_autonomy.ground.search_map.survey import Survey

NAME_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
"""With no vowels and no digits, a name is never a word, a date or a number."""
LOOKS_A_READ = 2000
_MAP_SETTINGS = {"map_cell_m", "searched_probability"}


class Search:
    """The record in `folder`, which is begun if there is none.

    Threads can share one, and other processes can have the same folder open. A call that fails
    raises `RecordError` and changes nothing. `merge_within_m` comes from the settings, as do the
    map's settings when the search is begun.
    """

    def __init__(self, folder: Path, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self.folder = folder
        self.database = database = Database(folder / RECORD)
        with database.transaction(write=database.fact("id") is None):
            if database.fact("id") is None:
                database.set_fact("id", uuid.uuid4().hex)
                database.set_fact("begun_s", time.time())
                database.set_fact("map", settings.geo.model_dump(include=_MAP_SETTINGS))
        self.id: str = database.fact("id")
        self.name = _short_name(self.id)
        self.begun_s: float = database.fact("begun_s")
        self.log = SearchLog(database)
        self.finds = FindStore(database, self.log, self.name, settings.fleet.merge_within_m)
        self._tracing = threading.Lock()
        self._map: SearchMap | None = None
        self._laid = (0, 0)
        self._survey: tuple[tuple[int, int], Survey] | None = None

    def __enter__(self) -> "Search":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @property
    def segments(self) -> list[Segment]:
        return [decode(Segment, text) for text in self.database.fact("segments", [])]

    def set_segments(self, segments: Sequence[Segment], operator: str = "") -> None:
        with self.database.transaction():
            if list(segments) != self.segments:
                self.database.set_fact("segments", [encode(segment) for segment in segments])
                self.log.add(operator, f"Segments: {', '.join(each.name for each in segments)}")
                self._start_map_again()

    def add_looks(self, sortie: str, looks: Iterable[Look]) -> None:
        """Add what a drone or a recording saw. A look that is given again counts once."""
        query = "INSERT OR IGNORE INTO looks (sortie, stamp_s, checksum, value) VALUES (?, ?, ?, ?)"
        with self.database.transaction():
            for look in looks:
                text = encode(look)
                self.database.rows(query, sortie, look.stamp_s, zlib.crc32(text.encode()), text)

    def forget_looks(self, sortie: str) -> None:
        with self.database.transaction():
            self.database.rows("DELETE FROM looks WHERE sortie = ?", sortie)
            self._start_map_again()

    @property
    def map_version(self) -> tuple[int, int]:
        """Changes whenever `survey` would. It is cheap to ask."""
        ((last_look,),) = self.database.rows("SELECT max(id) FROM looks")
        return self.database.fact("map_edition", 0), last_look or 0

    def survey(self) -> Survey:
        """Trace the map. The first call lays every look, and later ones only the new."""
        with self._tracing:
            edition, last_look = version = self.map_version
            if self._survey and self._survey[0] == version:
                return self._survey[1]
            if self._map is None or self._laid[0] != edition:
                self._map = SearchMap(GeoSettings(**self.database.fact("map")))
                self._laid = edition, 0
            query = "SELECT id, sortie, value FROM looks WHERE id > ? AND id <= ? LIMIT ?"
            while rows := self.database.rows(query, self._laid[1], last_look, LOOKS_A_READ):
                for id_, sortie, text in rows:
                    self._map.add(decode(Look, text), sortie)
                    self._laid = edition, id_
            self._survey = version, self._map.survey()
            return self._survey[1]

    def _start_map_again(self) -> None:
        self.database.set_fact("map_edition", self.database.fact("map_edition", 0) + 1)


def is_search(folder: Path) -> bool:
    return (folder / RECORD).is_file()


def _short_name(search_id: str) -> str:
    return "".join(NAME_LETTERS[byte % len(NAME_LETTERS)] for byte in bytes.fromhex(search_id)[:4])
