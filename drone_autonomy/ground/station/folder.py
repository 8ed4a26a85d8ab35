"""Which search the station opens, and how 0.2.0's journals become a search."""

import shutil
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.fleet import DEFAULT_JOURNAL, FleetSettings
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.search.database import RECORD
from drone_autonomy.ground.search.record import Search, is_search
from drone_autonomy.ground.station.records import Change
from drone_autonomy.io.journal import Journal
from drone_autonomy.io.sources import VIDEO_SUFFIXES

JOURNAL = "station.sqlite"
RUNNING = "station.running"
"""A file that is there from a station's start to its orderly stop."""


@dataclass(frozen=True)
class HeardLook:
    """A look as 0.2.0 kept it, with when the station heard it."""

    drone: str
    heard_s: float
    look: Look


def open_search(settings: Settings) -> Search:
    """Open the search that the settings name, or else resume after a crash, or else begin one."""
    fleet = settings.fleet
    named = Path(fleet.search or fleet.journal).expanduser()
    if not fleet.search and fleet.journal == DEFAULT_JOURNAL:
        return Search(_unnamed_folder(fleet), settings)
    if fleet.search and not named.is_file():
        _check_is_no_recording(named)
        return Search(named, settings)
    if named.name in (RECORD, JOURNAL) and is_search(named.parent):
        return Search(named.parent, settings)
    folder = named.with_suffix(".search")
    if named.exists() and not (folder / JOURNAL).exists():
        _migrate(named, folder, settings)
    return Search(folder, settings)


def unnamed_searches(settings: FleetSettings) -> list[Path]:
    """Return the searches that were given no folder, the oldest first."""
    journal = Path(settings.journal).expanduser()
    found = sorted(path.parent for path in journal.parent.glob(f"searches/*/{JOURNAL}"))
    return [journal, *found] if journal.exists() else found


def _unnamed_folder(settings: FleetSettings) -> Path:
    for last in unnamed_searches(settings)[-1:]:
        if (last / RUNNING).exists():
            used_s = max(path.stat().st_mtime for path in last.iterdir())
            if time.time() - used_s < settings.remember_h * 3600:
                return last
    searches = Path(settings.journal).expanduser().with_name("searches")
    while (folder := searches / time.strftime("%Y-%m-%d_%H%M%SZ", time.gmtime())).exists():
        time.sleep(0.2)
    return folder


def _migrate(old: Path, folder: Path, settings: Settings) -> None:
    """Copy a journal, its log and its map. The station itself then files the alerts as finds."""
    _check_is_journal(old)
    with closing(Journal(old)) as journal:
        changes = journal.read(Change)
    old_map = old.with_name(f"{old.stem}_map{old.suffix}")
    with Search(folder, settings) as search, search.database.transaction():
        for change in changes:
            search.log.add(change.operator, change.text, change.given_s)
        if old_map.exists():
            with closing(Journal(old_map)) as journal:
                for heard in journal.read(HeardLook):
                    search.add_looks(heard.drone, [replace(heard.look, stamp_s=heard.heard_s)])
    # Closing the journal has folded its write-ahead log into the one file.
    shutil.copyfile(old, folder / f"{JOURNAL}.part").replace(folder / JOURNAL)


def _check_is_no_recording(folder: Path) -> None:
    """Refuse to show a card that nobody has searched as a search in which nobody was found."""
    if is_search(folder):
        return
    for path in folder.rglob("*"):
        if path.name == Path(DEFAULT_JOURNAL).name:
            raise InputError(f"{folder} is not a search: to open 0.2.0's journal, name {path}")
        if path.suffix.lower() in (".jpg", ".jpeg", ".mcap", ".jsonl", *VIDEO_SUFFIXES):
            raise InputError(
                f"{folder} is not a search, and holds {path.name}: search recordings with "
                "`drone-autonomy replay INPUT --out DIR`, and then open DIR"
            )


def _check_is_journal(path: Path) -> None:
    """Look without writing, since a user may name any file."""
    with (
        suppress(sqlite3.DatabaseError),
        closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database,
    ):
        database.execute("SELECT kind FROM journal LIMIT 1")
        return
    raise InputError(f"{path} is neither a search's folder nor a station's journal that is at rest")
