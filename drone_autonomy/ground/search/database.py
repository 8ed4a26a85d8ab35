"""`search.sqlite`, which several processes and threads can read and write at once."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from drone_autonomy.core.errors import InputError, faults_of
from drone_autonomy.io.json_values import from_json

FORMAT_VERSION = 1
RECORD = "search.sqlite"
TABLES = {
    "facts": "key TEXT PRIMARY KEY, value TEXT",
    "views": "id TEXT PRIMARY KEY, find INTEGER, first_find INTEGER, revision INTEGER, value TEXT",
    "pictures": "view TEXT, stamp_s REAL, crop BLOB, context BLOB, UNIQUE (view, stamp_s)",
    "looks": "id INTEGER PRIMARY KEY AUTOINCREMENT, sortie TEXT, stamp_s REAL, checksum INTEGER, "
    "value TEXT, UNIQUE (sortie, stamp_s, checksum)",
    "sorties": "number INTEGER PRIMARY KEY, value TEXT",
    "alerts": "sortie INTEGER, id TEXT, value TEXT, UNIQUE (sortie, id)",
    "log": "given_s REAL, operator TEXT, text TEXT",
}
WAIT_S = 30.0
"""For another process to finish its write."""

Value = TypeVar("Value")


class RecordError(InputError):
    """The search record cannot be read or written. Nothing of the failed change was kept."""


class Database:
    """One connection, lent to one thread at a time. Transactions nest."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rollbacks = 0
        """Whoever keeps rows in memory must read them again when this changes."""
        self._lock = threading.RLock()
        with self._faults():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path, WAIT_S, isolation_level=None, check_same_thread=False
            )
        ((version,),) = self.rows("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise RecordError(
                f"the search record {path} has format {version}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade drone_autonomy"
            )
        if version == 0:
            self._create()

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._faults():
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """Make all the changes or none. Without `write`, only see the record at one moment."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.rows("BEGIN IMMEDIATE" if write else "BEGIN")
            changes = self._connection.total_changes
            try:
                yield
                self.rows("COMMIT")
            except BaseException:
                self.rollbacks += self._connection.total_changes != changes
                self._connection.rollback()
                raise

    def fact(self, key: str, default: Any = None) -> Any:
        rows = self.rows("SELECT value FROM facts WHERE key = ?", key)
        return json.loads(rows[0][0]) if rows else default

    def set_fact(self, key: str, value: object) -> None:
        self.rows("REPLACE INTO facts VALUES (?, ?)", key, json.dumps(value))

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _create(self) -> None:
        present = {name for (name,) in self.rows("SELECT tbl_name FROM sqlite_master")}
        if present - {*TABLES, "sqlite_sequence"}:
            raise RecordError(f"{self.path} is some other database: choose another folder")
        self.rows("PRAGMA journal_mode = WAL")
        with self.transaction():
            for name, columns in TABLES.items():
                self.rows(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
            self.rows("CREATE INDEX IF NOT EXISTS news ON views (revision)")
            self.rows(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, UnicodeError, sqlite3.Error) as error:
            raise RecordError(f"the search record {self.path} cannot be used: {error}") from error


def decode(kind: type[Value], text: str) -> Value:
    try:
        return from_json(text, kind)
    except ValidationError as error:
        raise RecordError(f"the search record is damaged: {faults_of(error)}") from None
