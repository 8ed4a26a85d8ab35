"""A search: a folder with an id, into which live drones and replayed cards write."""

import hashlib
import threading
import time
import uuid
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.geo.terrain import Terrain, terrain_of
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.search.database import RECORD, Database, decode
from drone_autonomy.ground.search.find_store import FindStore
from drone_autonomy.ground.search.finds import is_unix_time
from drone_autonomy.ground.search.log import SearchLog
from drone_autonomy.ground.search.results import ResultFiles
from drone_autonomy.ground.search_map.cells import NEW_PASS_S
from drone_autonomy.ground.search_map.grid import SearchMap
from drone_autonomy.ground.search_map.segments import Segment
from drone_autonomy.ground.search_map.survey import Survey
from drone_autonomy.ground.search_map.tracing import trace
from drone_autonomy.io.json_values import to_json

NAME_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
"""With no vowels and no digits, a name is never a word, a date or a number."""
LOOKS_A_READ = 2000


class Search:
    """The record in `folder`, which is begun if there is none.

    Threads can share one, and other processes can have the same folder open. A call that fails
    raises `RecordError` and changes nothing. The map keeps the `geo` settings that the search was
    begun with.
    """

    def __init__(self, folder: Path, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        self.folder = folder
        self.database = database = Database(folder / RECORD)
        with database.transaction(write=database.fact("id") is None):
            if database.fact("id") is None:
                database.set_fact("id", uuid.uuid4().hex)
                database.set_fact("begun_s", time.time())
                database.set_fact("map", _map_settings(settings.geo))
        self.id: str = database.fact("id")
        self.name = _short_name(self.id)
        self.begun_s: float = database.fact("begun_s")
        self.log = SearchLog(database)
        self.files = ResultFiles(database)
        self.finds = FindStore(database, self.log, self.name, settings.fleet.merge_within_m)
        self._tracing = threading.Lock()
        self._map: SearchMap | None = None
        self._laid = (0, 0)
        self._last_look_s: dict[str, float] = {}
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
                self.database.set_fact("segments", [to_json(segment) for segment in segments])
                self.log.add(operator, f"Segments: {', '.join(each.name for each in segments)}")
                self._start_map_again()

    @property
    def terrain_path(self) -> Path | None:
        name = self.database.fact("terrain")
        return self.folder.resolve() / name if name else None

    @property
    def terrain(self) -> Terrain | None:
        return terrain_of(self._geo())

    def set_terrain(self, terrain: Terrain, operator: str = "") -> None:
        """Keep a copy in the folder. The map follows it, and places found before stay as found."""
        content = hashlib.sha256(repr((terrain.south_west, terrain.step_deg)).encode())
        content.update(terrain.grid_m.tobytes())
        name = f"terrain-{content.hexdigest()[:12]}.npz"
        with self.database.transaction():
            former = self.database.fact("terrain")
            if name != former or not (self.folder / name).exists():
                self.files.remove([former])
                terrain.save(self.folder / name)
                self.files.claim([name])
                self.database.set_fact("terrain", name)
                self.log.add(operator, "Terrain given")
                self._start_map_again()

    @property
    def launch_points(self) -> list[LatLon]:
        """Where the sorties took off from, as far as that is known."""
        return [LatLon(*each) for each in self.database.fact("launch_points", [])]

    def add_launch_point(self, position: LatLon) -> None:
        with self.database.transaction():
            others = [each for each in self.launch_points if distance_m(each, position) > 10]
            self.database.set_fact("launch_points", [*others, position])

    def add_looks(self, sortie: str, looks: Iterable[Look]) -> None:
        """Add what a drone or a recording saw. A look that is given again counts once."""
        query = "INSERT OR IGNORE INTO looks (sortie, stamp_s, checksum, value) VALUES (?, ?, ?, ?)"
        takeoffs = set()
        with self.database.transaction():
            for look in looks:
                text = to_json(look)
                self.database.rows(query, sortie, look.stamp_s, zlib.crc32(text.encode()), text)
                takeoffs.add(look.pose.takeoff)
            for position in filter(None, takeoffs):
                self.add_launch_point(position)

    def seconds_seen_live(self) -> set[int]:
        """Give each second of the drones' clocks in which one sent the station a look."""
        query = "SELECT DISTINCT CAST(stamp_s AS INTEGER) FROM looks WHERE sortie NOT LIKE '#%'"
        return {second for (second,) in self.database.rows(query)}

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
                self._map = SearchMap(self._geo())
                self._laid, self._last_look_s = (edition, 0), {}
            query = "SELECT id, sortie, value FROM looks WHERE id > ? AND id <= ? LIMIT ?"
            while rows := self.database.rows(query, self._laid[1], last_look, LOOKS_A_READ):
                for id_, sortie, text in rows:
                    self._lay(self._map, sortie, decode(Look, text))
                    self._laid = edition, id_
            self._survey = version, trace(self._map, self.segments)
            return self._survey[1]

    def _geo(self) -> GeoSettings:
        stored = self.database.fact("map")
        known = {key: stored[key] for key in stored.keys() & GeoSettings.model_fields.keys()}
        return GeoSettings(**known, terrain=str(self.terrain_path or ""))

    def _lay(self, search_map: SearchMap, sortie: str, look: Look) -> None:
        """Lay a look. A sortie is a new pass, unless its clock shows it flown with another."""
        if sortie not in self._last_look_s:
            gaps_s = (abs(look.stamp_s - last_s) for last_s in self._last_look_s.values())
            if not (is_unix_time(look.stamp_s) and any(gap_s < NEW_PASS_S for gap_s in gaps_s)):
                search_map.elapse(2 * NEW_PASS_S)
        self._last_look_s[sortie] = look.stamp_s
        search_map.add(look, sortie)

    def _start_map_again(self) -> None:
        self.database.set_fact("map_edition", self.database.fact("map_edition", 0) + 1)


def is_search(folder: Path) -> bool:
    return (folder / RECORD).is_file()


def _map_settings(geo: GeoSettings) -> dict[str, object]:
    """Leave out what differs from one sortie or computer to the next."""
    return geo.model_dump(mode="json", exclude={"terrain", "takeoff"}, exclude_defaults=True)


def _short_name(search_id: str) -> str:
    return "".join(NAME_LETTERS[byte % len(NAME_LETTERS)] for byte in bytes.fromhex(search_id)[:4])
