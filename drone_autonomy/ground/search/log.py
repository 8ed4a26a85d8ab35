"""Who changed what in a search."""

import time
from typing import NamedTuple

from drone_autonomy.ground.search.database import Database


class LogLine(NamedTuple):
    """One change. The time is Unix time, and the record's own changes have no operator."""

    given_s: float
    operator: str
    text: str


class SearchLog:
    """The log of one search. Lines are only ever added."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, operator: str, text: str, given_s: float | None = None) -> None:
        at_s = time.time() if given_s is None else given_s
        self._database.rows("INSERT INTO log VALUES (?, ?, ?)", at_s, operator, text)

    def newest(self, count: int) -> list[LogLine]:
        """Give the last lines, the newest first."""
        rows = self._database.rows("SELECT * FROM log ORDER BY rowid DESC LIMIT ?", count)
        return [LogLine(*row) for row in rows]
