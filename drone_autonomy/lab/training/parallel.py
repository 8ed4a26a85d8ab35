"""Runs a job over many items on every core.

`multiprocessing.Pool` can hang when it is ended with large results under way, and waits for ever
for a worker that ran out of memory. Here each worker has a pipe of its own, and shares no lock.
"""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import TypeVar

import cv2
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits

from drone_autonomy.core.errors import InputError

AHEAD = 4
"""How many results a worker may hold that nobody has asked for yet."""

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def cores() -> int:
    return len(os.sched_getaffinity(0))


def in_parallel(
    job: Callable[[_Item], _Result], items: Sequence[_Item], description: str
) -> list[_Result]:
    """Return the results in order, with a progress bar."""
    with closing(streamed(job, items, cores())) as results:
        return list(track(results, description, len(items), console=Console(stderr=True)))


def streamed(
    job: Callable[[_Item], _Result], items: Sequence[_Item], workers: int
) -> Generator[_Result, None, None]:
    """Yield the results in order. Each worker gets one copy of `job`, which may keep state."""
    with ExitStack() as ending:
        pipes = [_start(ending) for _ in range(min(workers, len(items)))]
        for first, pipe in enumerate(pipes):
            pipe.send((job, items[first :: len(pipes)]))
        for index in range(len(items)):
            try:
                result = pipes[index % len(pipes)].recv()
            except EOFError:
                raise ChildProcessError("a worker died, perhaps for lack of memory") from None
            if isinstance(result, InputError):
                raise result
            yield result


def _start(ending: ExitStack) -> Connection:
    ours, theirs = multiprocessing.Pipe()
    ending.enter_context(ours)
    # OpenCV's threads can deadlock a forked worker.
    worker = multiprocessing.get_context("spawn").Process(target=_work, args=[theirs], daemon=True)
    resource_tracker.ensure_running()  # its start would lift the mask below
    # The worker inherits the mask, so Ctrl-C reaches only the parent, which ends the workers.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        with theirs:
            worker.start()
        ending.callback(worker.join)
        ending.callback(worker.kill)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return ours


def _work(pipe: Connection) -> None:
    job, items = pipe.recv()
    cv2.setNumThreads(1)
    threadpool_limits(1)
    sent: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1) as sender:
        for item in items:
            try:
                result = job(item)
            except (InputError, OSError) as error:
                result = InputError(str(error))
            sent.append(sender.submit(pipe.send, result))
            if len(sent) > AHEAD:
                sent.popleft().result()
        for last in sent:
            last.result()
