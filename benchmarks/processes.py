"""A command as its users run it: a whole process, timed from outside."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    """Of a process and its children. Its peak memory is at least that of the one that starts it."""

    wall_s: float
    cpu_s: float
    peak_mb: float


def run(*arguments: object) -> Cost:
    started_s = time.perf_counter()
    with start(arguments) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):  # 1 is a check that found a fault
        sys.exit(f"failed: drone-autonomy {' '.join(map(str, arguments))}")
    cpu_s = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - started_s, cpu_s, usage.ru_maxrss * 1024 / 1e6)


def stop_s(*arguments: object, after_s: float, by: signal.Signals) -> float | None:
    """Signal the command, and give the time until it has gone. None if it was done before."""
    with start(arguments) as process:
        with suppress(subprocess.TimeoutExpired):
            process.wait(after_s)
            return None
        signalled_s = time.perf_counter()
        if by == signal.SIGINT:
            os.killpg(process.pid, by)  # as a terminal does
        else:
            process.send_signal(by)
    if left := _session(process.pid):
        sys.exit(f"drone-autonomy {arguments[0]} left the processes {left}")
    return time.perf_counter() - signalled_s


def start(arguments: Sequence[object]) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "drone_autonomy", *map(str, arguments)]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, stdout=quiet, stderr=quiet, start_new_session=True)


def _session(leader: int) -> list[int]:
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(ProcessLookupError):
            if os.getsid(int(folder.name)) == leader:
                found.append(int(folder.name))
    return found
