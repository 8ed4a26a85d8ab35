"""Frames a second, latency, memory and start-up time of the live nodes, on the CPU by default."""

import time
from typing import Any

import numpy as np
from rig import clip, options, rig

from drone_autonomy.messages import topics
from drone_autonomy.messages.convert import seconds

WARM_UP_S = 2


def main() -> None:
    parser = options(__doc__, "1280x720")
    parser.add_argument("--seconds", type=float, default=20)
    arguments = parser.parse_args()
    frames = clip(arguments.video, arguments.size)
    latencies_s: dict[float, float] = {}

    def hear(command: Any) -> None:
        if stamp_s := seconds(command.frame_stamp):
            latencies_s.setdefault(stamp_s, time.time() - stamp_s)

    with rig(arguments) as live:
        started_s = time.monotonic()
        live.listen(topics.FLIGHT_COMMAND, hear)
        while not latencies_s:
            live.film(next(frames))
        start_up_s = time.monotonic() - started_s
        from_s = time.time() + WARM_UP_S
        while time.time() < from_s + arguments.seconds:
            live.film(next(frames))
        live.wait(0.5)
        memory_mb = live.memory_mb()
        stopping_s = time.monotonic()
    stop_s = time.monotonic() - stopping_s

    timed_ms = [1000 * each for stamp_s, each in latencies_s.items() if stamp_s >= from_s]
    median_ms, slow_ms = np.percentile(timed_ms, (50, 95))
    each_mb = ", ".join(f"{name} {mb:.0f}" for name, mb in memory_mb.items())
    print(f"{arguments.size} raw at {arguments.rate:g} Hz for {arguments.seconds:g} s")
    print(f"frames decided a second         {len(timed_ms) / arguments.seconds:.1f}")
    print(f"camera stamp to flight_command  median {median_ms:.0f} ms, 95th {slow_ms:.0f} ms")
    print(f"resident memory                 {sum(memory_mb.values()):.0f} MB ({each_mb})")
    print(f"start to first decided frame    {start_up_s:.2f} s")
    print(f"stop                            {stop_s:.2f} s")


if __name__ == "__main__":
    main()
