"""One stage of work in a thread of its own, so that the stages of a replay overlap."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def ahead(items: Iterator[T], name: str) -> Generator[T, None, None]:
    """Make the next item while this one is used. Close it before whatever `items` reads."""
    with ThreadPoolExecutor(1, name) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
