"""Walks a file of length-prefixed records, and finds its footing again after damage.

The libraries of MCAP and ROS 1 stop at the first bad byte.
"""

import bz2
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

import lz4.frame  # type: ignore[import-untyped]
import zstandard

MAX_RECORD_BYTES = 2**30
_WINDOW_BYTES = 2**20
_OVERLAP_BYTES = 16
_RECORDS_IN_A_ROW = 3
"""A picture's bytes can look like one record, but not like this many that each lead to the next."""
_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    "bz2": bz2.open,
    "lz4": lz4.frame.open,
    "zstd": lambda file: zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True),
}


class FileBytes:
    """An open file that is sliced as bytes are. What a failing card cannot give reads as zeros."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = file.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> bytes:
        start, stop, _ = span.indices(self._size)
        size = max(stop - start, 0)
        try:
            self._file.seek(start)
            return self._file.read(size)
        except OSError:
            return bytes(size)


Data = bytes | FileBytes


class Span(NamedTuple):
    """Where a record lies."""

    start: int
    end: int
    suspect: bool
    """Damage follows it, and may have begun inside it."""


@dataclass(frozen=True)
class RecordFormat:
    """How a format's records are told from other bytes."""

    end_of: Callable[[Data, int], int | None]
    """Where the record at an offset claims to end, or None if no record starts there."""
    mark: re.Pattern[bytes]
    """Some bytes of each record's header."""
    mark_offsets: Iterable[int] = (0,)
    """How far into its record the mark can be."""

    def scan(self, data: Data, start: int = 0, stop: int | None = None) -> Iterator[Span | None]:
        """Give each record in turn, and None for each stretch that holds none."""
        stop = len(data) if stop is None else min(stop, len(data))
        end = self.end_of(data, start)
        while start < stop:
            if end is None or end > stop:
                if end is None or end <= len(data):  # a file that was cut short is not damaged
                    yield None
                start = self._next_record(data, start + 1, stop)
                end = self.end_of(data, start)
            else:
                following = self.end_of(data, end)
                yield Span(start, end, following is None and end < stop - _OVERLAP_BYTES)
                start, end = end, following

    def _next_record(self, data: Data, start: int, stop: int) -> int:
        for window in range(start, stop, _WINDOW_BYTES):
            for found in self.mark.finditer(data[window : window + _WINDOW_BYTES + _OVERLAP_BYTES]):
                for at in (window + found.start() - offset for offset in self.mark_offsets):
                    if start <= at < stop and self._leads_on(data, at, stop):
                        return at
        return stop

    def _leads_on(self, data: Data, at: int, stop: int) -> bool:
        for count in range(_RECORDS_IN_A_ROW):
            if (end := self.end_of(data, at)) is None:
                return False
            if end >= stop:  # a later one may be cut short by the end of the file
                return end == stop or count > 0
            at = end
        return True


def unpacked(compression: str, packed: IO[bytes], limit: int = MAX_RECORD_BYTES) -> Iterator[bytes]:
    """Give a compressed file's bytes up to where it is damaged."""
    # Each library fails in its own ways, and the missing rest tells the caller.
    with suppress(Exception):
        plain = _DECOMPRESSORS[compression](packed)
        while limit > 0 and (block := plain.read(min(limit, 2**17))):
            limit -= len(block)
            yield block
