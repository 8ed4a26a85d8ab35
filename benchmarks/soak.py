"""Runs the live nodes through random faults, and fails on a crash, a lost alert or growing memory.

Kills come only in the first half, so that a restart cannot hide a leak in the second.
"""

import random
import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from drone_autonomy_msgs.srv import AnswerAlert
from rig import Rig, clip, options, rig
from sensor_msgs.msg import Image

from drone_autonomy.messages import topics

CAMERA_FAULTS = ["camera stops", "camera freezes", "bad frames"]
FAULTS = [*CAMERA_FAULTS, "perception hangs", "clock jumps back", "operator answers"]
FAULTS_THAT_LOSE_STATE = ["perception is killed", "decision is killed", "disk fills"]
FAULT_S = 2.0
FRAMES_BETWEEN_FAULTS = 300
LEAST_FAULTS = 20
MOST_GROWTH_MB = 20


class Soak:
    """One long flight."""

    def __init__(self, live: Rig, frames: Iterator[Any], seed: int) -> None:
        self.live, self.frames = live, frames
        self.random = random.Random(seed)
        self.faults: Counter[str] = Counter()
        self.decided = 0
        self.alerts: dict[str, Any] = {}
        self.processes: set[subprocess.Popen[bytes]] = set()
        self.blind_after_s: list[float] = []
        self._trusted = False
        self._clock_offset_s = 0.0
        self._answers = live.node.create_client(AnswerAlert, topics.ANSWER_ALERT)
        live.listen(topics.DETECTIONS, self._count)
        live.listen(topics.STATE, self._hear_state)
        live.listen(topics.ALERTS, lambda alert: keep_newest(self.alerts, alert))

    def fly(self, frames: int) -> None:
        until = self.decided + frames
        while self.decided < until:
            self._film(next(self.frames))

    def inject(self, fault: str) -> None:
        self.faults[fault] += 1
        perception, decision = (self.live.nodes.processes[n] for n in ("perception", "decision"))
        {
            "perception hangs": lambda: perception.send_signal(signal.SIGSTOP),
            "perception is killed": perception.kill,
            "decision is killed": decision.kill,
            "disk fills": lambda: resource.prlimit(decision.pid, resource.RLIMIT_FSIZE, (1, -1)),
            "clock jumps back": self._jump_back,
            "operator answers": self._answer,
        }.get(fault, lambda: None)()
        self._endure(fault)
        perception.send_signal(signal.SIGCONT)
        if fault == "disk fills":
            resource.prlimit(decision.pid, resource.RLIMIT_FSIZE, (-1, -1))

    def lost_alerts(self) -> list[str]:
        """Ask as a ground station that joins now would."""
        self.live.nodes.processes["decision"].kill()
        self.live.wait(1)
        expected = {key for key, alert in self.alerts.items() if alert.open}
        heard: dict[str, Any] = {}
        self.live.listen(topics.ALERTS, lambda alert: keep_newest(heard, alert))
        deadline_s = time.monotonic() + 60
        while not expected <= heard.keys() and time.monotonic() < deadline_s:
            self.live.wait(0.2)
        return sorted(expected - heard.keys())

    def _endure(self, fault: str) -> None:
        stuck = {
            "camera stops": None,
            "camera freezes": next(self.frames),
            "bad frames": Image(width=640, height=360, encoding="bgr8", step=10),
        }
        watching = self._trusted and (fault in stuck or fault.startswith("perception"))
        started_s = time.monotonic()
        while (elapsed_s := time.monotonic() - started_s) < FAULT_S:
            self._film(stuck.get(fault, next(self.frames)))
            if watching and not self._trusted:
                self.blind_after_s.append(time.monotonic() - started_s)
                watching = False
        if watching:
            self.blind_after_s.append(elapsed_s)

    def _film(self, message: Any) -> None:
        self.live.film(message, self._clock_offset_s)
        self.processes.update(self.live.nodes.processes.values())

    def _jump_back(self) -> None:
        self._clock_offset_s -= 60

    def _answer(self) -> None:
        if waiting := sorted(key for key, alert in self.alerts.items() if alert.open):
            verdict = self.random.choice(["confirm", "reject", "more_imagery", "release"])
            alert_id = self.random.choice(waiting)
            self._answers.call_async(AnswerAlert.Request(alert_id=alert_id, verdict=verdict))

    def _count(self, _observation: Any) -> None:
        self.decided += 1

    def _hear_state(self, state: Any) -> None:
        self._trusted = not state.loss_of_reliability


def keep_newest(alerts: dict[str, Any], alert: Any) -> None:
    if alert.revision >= alerts.get(alert.id, alert).revision:
        alerts[alert.id] = alert


def main() -> None:
    parser = options(__doc__, "1920x1080")
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.frames < 500:
        parser.error("memory cannot be judged on under 500 frames")
    frames = clip(arguments.video, arguments.size)
    memory_mb = []
    with rig(arguments) as live:
        soak = Soak(live, frames, arguments.seed)
        while soak.decided < arguments.frames:
            soak.fly(min(FRAMES_BETWEEN_FAULTS, arguments.frames // LEAST_FAULTS + 1))
            early = soak.decided < arguments.frames / 2
            if not early:
                memory_mb.append(sum(live.memory_mb("RssAnon").values()))
            soak.inject(soak.random.choice(FAULTS + FAULTS_THAT_LOSE_STATE * early))
        crashes = sum(process.poll() not in (None, -signal.SIGKILL) for process in soak.processes)
        lost = soak.lost_alerts()

    first_mb, last_mb = map(np.median, np.array_split(memory_mb, 2))
    print(f"{soak.decided} frames of {arguments.size}, with faults: {dict(soak.faults)}")
    print(f"crashes                       {crashes}")
    print(f"alerts                        {len(soak.alerts)} raised, {len(lost)} lost")
    print(f"private memory, last quarters {first_mb:.0f} MB, then {last_mb:.0f} MB")
    if soak.blind_after_s:
        print(f"fault to loss of reliability  at most {max(soak.blind_after_s):.2f} s")
    sys.exit(bool(crashes or lost or last_mb - first_mb > MOST_GROWTH_MB))


if __name__ == "__main__":
    main()
