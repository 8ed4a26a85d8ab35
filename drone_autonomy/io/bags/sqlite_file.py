"""A rosbag2 database, which is never written to."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from drone_autonomy.io.bags.storage import RawMessage, StoredTopic

_LEAST_ROW_BYTES = 16


class SqliteFile:
    """Reads in the order of time while it can, and row by row round a damaged page."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self.path = path
        self.whole = True
        journals = [path.with_name(path.name + suffix) for suffix in ("-wal", "-journal")]
        if journals := [file for file in journals if file.is_file() and file.stat().st_size]:
            # SQLite mends a database by writing to it, so it gets a copy.
            for file in (path, *journals):
                shutil.copyfile(file, scratch / file.name)
            self.path, self.whole = scratch / path.name, False
            with closing(sqlite3.connect(self.path)) as database:
                database.execute("PRAGMA journal_mode = DELETE")
        self._truncated = False
        try:
            self.channels = self._survey()
        except sqlite3.DatabaseError:
            self._truncated, self.whole = True, False
            self.channels = self._survey()

    def messages(self, topics: Collection[str]) -> Iterator[RawMessage | None]:
        with closing(self._connect()) as database:
            rows = database.execute("SELECT id, name FROM topics")
            names = {key: name for key, name in rows if name in topics}
            for row in self._rows(database, "topic_id, timestamp, data", names, order="timestamp"):
                if row and row[0] in names and (type(row[1]), type(row[2])) == (int, bytes):
                    yield RawMessage(names[row[0]], row[1], row[2])
                elif not row or row[0] in names:
                    yield None

    def _rows(
        self, database: sqlite3.Connection, columns: str, keys: Collection[int], order: str
    ) -> Iterator[list[Any] | None]:
        """Give at least these topics' rows, each once, and None for each that cannot be read."""
        select, given = f"SELECT id, {columns} FROM messages", Counter[int]()
        with suppress(sqlite3.DatabaseError):
            among = f"topic_id IN ({','.join('?' * len(keys))})"
            for _, *row in database.execute(f"{select} WHERE {among} ORDER BY {order}", list(keys)):
                given[row[0]] += 1
                yield row
            return
        next_id = failures = 0
        while failures < self.path.stat().st_size / _LEAST_ROW_BYTES:
            query = f"{select} WHERE id >= {next_id} ORDER BY id LIMIT 1"
            try:
                found = database.execute(query).fetchone()
            except sqlite3.DatabaseError:
                yield None
                step = 1 + failures // 100  # a lost end of the file has no last row to stop at
                next_id, failures = next_id + step, failures + step
                continue
            if found is None:
                return
            next_id, failures = max(found[0], next_id) + 1, 0
            given[found[1]] -= 1
            if given[found[1]] < 0:
                yield list(found[1:])

    def _connect(self) -> sqlite3.Connection:
        # Even a read-only connection leaves side files, unless it is told that nothing changes.
        uri = f"{self.path.resolve().as_uri()}?immutable=1"
        database = sqlite3.connect(uri, uri=True, check_same_thread=False)
        if self._truncated:  # lets SQLite open a file that is shorter than its header says
            database.execute("PRAGMA writable_schema = ON")
        return database

    def _survey(self) -> dict[str, StoredTopic]:
        with closing(self._connect()) as database:
            query = "SELECT id, name, type, serialization_format FROM topics"
            topics, definitions = database.execute(query).fetchall(), {}
            with suppress(sqlite3.DatabaseError):  # bags before Iron have no such table
                query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
                definitions = dict(database.execute(f"{query} WHERE encoding = 'ros2msg'"))
            rows = self._rows(database, "topic_id", [key for key, *_ in topics], order="id")
            counts = Counter(row[0] for row in rows if row)
            return {
                name: StoredTopic(kind, encoding, str(definitions.get(kind, "")), counts[key])
                for key, name, kind, encoding in topics
                if all(isinstance(text, str) for text in (name, kind, encoding))
            }
