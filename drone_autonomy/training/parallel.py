"""Runs a job over many items on every core, with a progress bar."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import cv2
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_worker: dict[str, Callable[[Any], Any]] = {}


def in_parallel(
    job: Callable[[_Item], _Result], items: Sequence[_Item], description: str
) -> list[_Result]:
    """Return the results in order. Each worker gets one copy of `job`, which may keep state."""
    cores = max(1, min(len(os.sched_getaffinity(0)), len(items)))
    with multiprocessing.get_context("spawn").Pool(cores, _start, (job,)) as pool:
        results = pool.imap(_run, items)
        return list(track(results, description, len(items), console=Console(stderr=True)))


def _start(job: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the pool
    cv2.setNumThreads(1)
    threadpool_limits(1)
    _worker["job"] = job


def _run(item: object) -> Any:
    return _worker["job"](item)
