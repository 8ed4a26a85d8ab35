"""Frames a second, latency, CPU, memory and start-up time of the live nodes."""

import time
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
from drone_autonomy_msgs.srv import AnswerAlert

from benchmarks.clips import Scenes, pictures_of
from benchmarks.onboard.rig import Rig, camera_messages, options, rig
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import seconds

WARM_UP_S = 2
ANSWER_PERIOD_S = 0.5


class Stopwatch:
    """Times each output from the camera's stamp, and an answer from its call."""

    def __init__(self, live: Rig, *, every_topic: bool) -> None:
        self.latencies_s: dict[str, dict[float, float]] = defaultdict(dict)
        live.listen(topics.FLIGHT_COMMAND, partial(self._hear, topics.FLIGHT_COMMAND.name))
        if every_topic:
            for topic in (topics.DETECTIONS, topics.OVERLAY):
                live.listen(topic, partial(self._hear, topic.name))
            self._answers = live.node.create_client(AnswerAlert, topics.ANSWER_ALERT)
            live.node.create_timer(ANSWER_PERIOD_S, self._answer)

    def since_ms(self, name: str, from_s: float) -> list[float]:
        return [1000 * each for at_s, each in self.latencies_s[name].items() if at_s >= from_s]

    def _hear(self, name: str, message: Any) -> None:
        if stamp_s := seconds(getattr(message, "frame_stamp", None) or message.header.stamp):
            self._note(name, stamp_s)

    def _answer(self) -> None:
        called_s = time.time()
        call = self._answers.call_async(AnswerAlert.Request(alert_id="none", verdict="confirm"))
        call.add_done_callback(lambda _: self._note(topics.ANSWER_ALERT, called_s))

    def _note(self, name: str, since_s: float) -> None:
        self.latencies_s[name].setdefault(since_s, time.time() - since_s)


def spread(times_ms: list[float]) -> str:
    return "{:.0f} ms ({:.0f})".format(*np.percentile(times_ms, (50, 95)))


def main() -> None:
    parser = options(__doc__, "1280x720")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--encoding", choices=("bgr8", "jpeg", "h264"), default="bgr8")
    parser.add_argument("--people", type=int, help="tile the clip's person, instead of scaling it")
    parser.add_argument("--telemetry-hz", type=float, default=0, help="on each of four topics")
    parser.add_argument("--row", action="store_true", help="time every topic, for wide.py")
    arguments = parser.parse_args()
    video, size, people = arguments.video, arguments.size, arguments.people
    pictures = pictures_of(video, size) if people is None else Scenes(video).of(size, people)
    frames = camera_messages(pictures, arguments.encoding)

    with rig(arguments) as live:
        started_s = time.monotonic()
        watch = Stopwatch(live, every_topic=arguments.row)
        if arguments.telemetry_hz:
            live.node.create_timer(1 / arguments.telemetry_hz, partial(live.send_telemetry, size))
        while not watch.latencies_s[topics.FLIGHT_COMMAND.name]:
            live.film(next(frames))
        start_up_s = time.monotonic() - started_s
        for duration_s in (WARM_UP_S, arguments.seconds):
            from_s, cpu_before_s = time.time(), live.cpu_s()
            while time.time() < from_s + duration_s:
                live.film(next(frames))
        cpu_s = {name: used_s - cpu_before_s[name] for name, used_s in live.cpu_s().items()}
        live.wait(0.5)
        memory_mb = live.memory_mb()
        stopping_s = time.monotonic()
    stop_s = time.monotonic() - stopping_s

    commands_ms = watch.since_ms(topics.FLIGHT_COMMAND.name, from_s)
    rate_hz = len(commands_ms) / arguments.seconds
    cpu_ms = {name: 1000 * used_s / len(commands_ms) for name, used_s in cpu_s.items()}
    if arguments.row:
        names = topics.DETECTIONS.name, topics.FLIGHT_COMMAND.name, topics.OVERLAY.name
        cells = [spread(watch.since_ms(name, from_s)) for name in (*names, topics.ANSWER_ALERT)]
        print(f"{rate_hz:.1f} | {sum(cpu_ms.values()):.0f} ms |", " | ".join(cells), "|")
        return
    print("{}x{}".format(*size), f"{arguments.encoding} at {arguments.rate:g} Hz")
    print(f"frames decided a second         {rate_hz:.1f}")
    print(f"camera stamp to flight_command  {spread(commands_ms)}: median (95th percentile)")
    print(f"CPU for each decided frame      {_shares(cpu_ms, 'ms')}")
    print(f"resident memory                 {_shares(memory_mb, 'MB')}")
    print(f"start to first decided frame    {start_up_s:.2f} s")
    print(f"stop                            {stop_s:.2f} s")


def _shares(by_node: dict[str, float], unit: str) -> str:
    each = ", ".join(f"{name} {value:.1f}" for name, value in by_node.items())
    return f"{sum(by_node.values()):.0f} {unit} ({each})"


if __name__ == "__main__":
    main()
