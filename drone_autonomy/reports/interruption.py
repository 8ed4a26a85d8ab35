"""Ctrl-C and SIGTERM that cut a search short at once, but never land in the middle of a write."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import TypeVar

T = TypeVar("T")


class Interruption(ExitStack):
    """While this is open, a signal is only noted, except during the work of `cut_short`."""

    def __init__(self) -> None:
        super().__init__()
        self.happened = False
        self._may_raise = False
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                self.callback(signal.signal, number, signal.signal(number, self._hear))

    def cut_short(self, work: Iterator[T]) -> Iterator[T]:
        """Give the results until a signal comes, which abandons the one in the making."""
        with suppress(KeyboardInterrupt):
            while (result := self._next(work)) is not None:
                yield result

    def _next(self, work: Iterator[T]) -> T | None:
        self._may_raise = True
        try:
            return None if self.happened else next(work, None)
        finally:
            self._may_raise = False

    def _hear(self, *_: object) -> None:
        self.happened, may_raise, self._may_raise = True, self._may_raise, False
        if may_raise:
            raise KeyboardInterrupt
