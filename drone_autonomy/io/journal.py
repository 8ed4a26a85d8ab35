"""What must outlive the process: values are written here before they are sent."""

import sqlite3
import time
from collections import deque
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.json_values import from_json, to_json

FORMAT_VERSION = 1
BACKLOG = 2000
"""The most values that wait in memory for a disk to come back. The newest are kept."""

_SCHEMA = f"""
    BEGIN;
    CREATE TABLE journal (written_s REAL, kind TEXT, id TEXT, value TEXT, UNIQUE (kind, id));
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""

Value = TypeVar("Value")


class Journal:
    """A SQLite file of dataclass values, held by one process at a time.

    A value with an `id` replaces the earlier one of its type and id; any other is appended.
    A full or read-only disk raises nothing, since a search must go on: `fault` says what is
    wrong, and the next write tries again.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.fault = ""
        self._database: sqlite3.Connection | None = None
        self._backlog: deque[tuple[float, str, str | None, str]] = deque(maxlen=BACKLOG)
        try:
            self._database = _open(path)
        except (OSError, sqlite3.OperationalError) as error:
            if "locked" in str(error):
                raise InputError(f"the journal {path} is in use by another process") from error
            self._note(error)
        except sqlite3.DatabaseError as error:
            raise self._damaged(error) from error

    def write(self, *values: object) -> None:
        """Put the values on the disk, all or none, before returning."""
        self._backlog.extend(_row(value) for value in values)
        if not self._backlog:
            return
        try:
            self._database = self._database or _open(self.path)
            with self._database as database:
                database.executemany("REPLACE INTO journal VALUES (?, ?, ?, ?)", self._backlog)
        except (OSError, sqlite3.Error, InputError) as error:
            self._note(error)
        else:
            self._backlog.clear()
            self.fault = ""

    def read(self, kind: type[Value], written_since_s: float = 0.0) -> list[Value]:
        """Return the stored values of one type, in the order of their last writing."""
        if self._database is None:
            return []
        query = "SELECT value FROM journal WHERE kind = ? AND written_s >= ? ORDER BY rowid"
        try:
            rows = self._database.execute(query, [kind.__name__, written_since_s])
            return [from_json(text, kind) for (text,) in rows]
        except (sqlite3.DatabaseError, ValidationError) as error:
            raise self._damaged(error) from error

    def close(self) -> None:
        self.write()
        if self._database is not None:
            self._database.close()
            self._database = None

    def _note(self, error: Exception) -> None:
        self.fault = f"the journal {self.path} cannot be written: {error}"

    def _damaged(self, error: Exception) -> InputError:
        cause = str(error).splitlines()[0]
        return InputError(f"{self.path} is not a readable journal ({cause}): move it away")


def _open(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, timeout=1, check_same_thread=False)
    try:
        # An exclusive lock also spares the index file, which a full disk could not hold.
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise InputError(
                f"the journal {path} has format {version}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade drone_autonomy, or move the file away"
            )
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
        if version == 0:
            database.executescript(_SCHEMA)
    except BaseException:
        database.close()
        raise
    return database


def _row(value: object) -> tuple[float, str, str | None, str]:
    return time.time(), type(value).__name__, getattr(value, "id", None) or None, to_json(value)
