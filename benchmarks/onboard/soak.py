"""Runs the live nodes through random faults, and fails on a crash, a lost alert or growing memory.

Between faults, frames go in as fast as the nodes take them. Kills come only in the first half, so
that a restart cannot hide a leak in the second.
"""

import random
import resource
import signal
import subprocess
import sys
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import Any

import numpy as np
from drone_autonomy_msgs.srv import AnswerAlert
from sensor_msgs.msg import Image

from benchmarks.clips import Scenes
from benchmarks.onboard.rig import Rig, camera_messages, options, rig
from drone_autonomy.core.types.decisions import Verdict
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import seconds

BLINDING = ["camera stops", "camera freezes", "bad frames", "perception hangs", "flood"]
FAULTS = [*BLINDING, "clock jumps back", "stamps stick"]
FAULTS_THAT_LOSE_STATE = ["perception is killed", "decision is killed", "disk fills"]
FAULT_S = 2.0
FRAMES_BETWEEN_FAULTS = 500
LEAST_FAULTS = 20
FLOOD_SIZE, FLOOD_PEOPLE = (960, 720), 300
TELEMETRY_PERIOD_S = 0.2
PATIENCE_S = 60
MOST_GROWTH_MB = 20


class Operator:
    """Hears all that the drone says, and answers its alerts at random."""

    def __init__(self, live: Rig, chance: random.Random) -> None:
        self._live, self._chance = live, chance
        self.alerts: dict[str, Any] = {}
        self.trusts = False
        self.decided = 0
        self._decided_s = 0.0
        self._named: set[str] = set()
        self._answers = live.node.create_client(AnswerAlert, topics.ANSWER_ALERT)
        live.listen(topics.ALERTS, self._hear_alert)
        live.listen(topics.STATE, self._hear_state)
        live.listen(topics.FLIGHT_COMMAND, self._hear_command)
        live.listen(topics.DECISIONS, lambda decision: self._named.add(decision.alert_id))

    def answer(self, most: int) -> None:
        waiting = sorted(self._open())
        for alert_id in self._chance.sample(waiting, min(most, len(waiting))):
            verdict = self._chance.choice(list(Verdict)).value
            self._answers.call_async(AnswerAlert.Request(alert_id=alert_id, verdict=verdict))

    def lost_alerts(self) -> set[str]:
        """Give those that a decision named but never came, and those that a restart loses."""
        self._live.wait(FAULT_S)
        self._live.nodes.processes["decision"].kill()
        self._live.wait(1)
        missing = self._open()
        self._live.listen(topics.ALERTS, lambda alert: missing.discard(alert.id))
        self._live.wait(PATIENCE_S, until=lambda: not missing)
        return missing | (self._named - {"", *self.alerts})

    def _open(self) -> set[str]:
        return {key for key, alert in self.alerts.items() if alert.open}

    def _hear_alert(self, alert: Any) -> None:
        if alert.revision >= self.alerts.get(alert.id, alert).revision:
            self.alerts[alert.id] = alert

    def _hear_state(self, state: Any) -> None:
        self.trusts = not state.loss_of_reliability

    def _hear_command(self, command: Any) -> None:
        if (stamp_s := seconds(command.frame_stamp)) not in (0, self._decided_s):
            self.decided, self._decided_s = self.decided + 1, stamp_s


class Soak:
    """One long flight, over water with and without a swimmer."""

    def __init__(self, live: Rig, clips: dict[str, Any], size: tuple[int, int], seed: int) -> None:
        self.live, self._clips, self._size = live, clips, size
        self.random = random.Random(seed)
        self.operator = Operator(live, self.random)
        self.faults: Counter[str] = Counter()
        self.processes: set[subprocess.Popen[bytes]] = set()
        self.noticed_after_s: dict[str, list[float]] = {}
        self._unanswered_s: deque[float] = deque(maxlen=2)
        self._telemetry_due_s = 0.0
        live.listen(topics.DETECTIONS, self._hear_detections)

    def fly(self, frames: int) -> None:
        """Keep one frame in the network and one waiting. Raise if the nodes do not recover."""
        clip = self._clips[self.random.choice(["swimmer", "water"])]
        self.operator.answer(most=8)
        until = self.operator.decided + frames
        deadline_s = time.monotonic() + PATIENCE_S + frames
        while self.operator.decided < until:
            if time.monotonic() > deadline_s:
                sys.exit("the nodes have stopped deciding")
            self.live.wait(0.5, until=lambda: len(self._unanswered_s) < 2)
            self.live.send(topics.IMAGE, message := next(clip))
            self._unanswered_s.append(seconds(message.header.stamp))
            self._keep_flying()

    def inject(self, fault: str) -> None:
        self.faults[fault] += 1
        perception, decision = (self.live.nodes.processes[n] for n in ("perception", "decision"))
        begin: dict[str, Callable[[], object]] = {
            "perception hangs": lambda: perception.send_signal(signal.SIGSTOP),
            "perception is killed": perception.kill,
            "decision is killed": decision.kill,
            "disk fills": lambda: resource.prlimit(decision.pid, resource.RLIMIT_FSIZE, (1, -1)),
            "clock jumps back": self._jump_back,
        }
        begin.get(fault, bool)()
        self._endure(fault)
        perception.send_signal(signal.SIGCONT)
        if fault == "disk fills":
            resource.prlimit(decision.pid, resource.RLIMIT_FSIZE, (-1, -1))
        self._unanswered_s.clear()

    def _endure(self, fault: str) -> None:
        clip = self._clips["flood" if fault == "flood" else "swimmer"]
        stuck = {
            "camera stops": None,
            "camera freezes": next(clip),
            "bad frames": Image(width=640, height=360, encoding="bgr8", step=10),
        }
        watching = self.operator.trusts and fault in [*BLINDING, "perception is killed"]
        started_s, offset_s = time.monotonic(), self.live.clock_offset_s
        while (elapsed_s := time.monotonic() - started_s) < FAULT_S:
            if fault == "stamps stick":
                self.live.clock_offset_s = -time.time()
            self.live.film(stuck.get(fault, next(clip)))
            self.live.clock_offset_s = offset_s
            self._keep_flying()
            if watching and not self.operator.trusts:
                self.noticed_after_s.setdefault(fault, []).append(time.monotonic() - started_s)
                watching = False
        if watching:
            self.noticed_after_s.setdefault(fault, []).append(elapsed_s)

    def _keep_flying(self) -> None:
        self.processes.update(self.live.nodes.processes.values())
        if time.monotonic() > self._telemetry_due_s:
            self._telemetry_due_s = time.monotonic() + TELEMETRY_PERIOD_S
            self.live.send_telemetry(self._size)

    def _jump_back(self) -> None:
        self.live.clock_offset_s -= 60

    def _hear_detections(self, observation: Any) -> None:
        done_s = seconds(observation.header.stamp) + 1e-6
        while self._unanswered_s and self._unanswered_s[0] <= done_s:
            self._unanswered_s.popleft()


def main() -> None:
    parser = options(__doc__, "192x192")
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.frames < 500:
        parser.error("memory cannot be judged on under 500 frames")
    scenes, size = Scenes(arguments.video), arguments.size
    clips = {
        "swimmer": camera_messages(scenes.of(size, 1)),
        "water": camera_messages(scenes.of(size, 0)),
        "flood": camera_messages(scenes.of(FLOOD_SIZE, FLOOD_PEOPLE)),
    }
    leg = min(FRAMES_BETWEEN_FAULTS, arguments.frames // LEAST_FAULTS + 1)
    memory_mb = []
    with rig(arguments) as live:
        soak = Soak(live, clips, size, arguments.seed)
        while soak.operator.decided < arguments.frames / 2:
            soak.fly(leg)
            soak.inject(soak.random.choice(FAULTS + FAULTS_THAT_LOSE_STATE))
        # Recording stops for good on a full disk, and the network keeps room for its largest frame.
        for fault in ("decision is killed", "flood"):
            soak.fly(leg)
            soak.inject(fault)
        while soak.operator.decided < arguments.frames:
            soak.fly(leg)
            memory_mb.append(live.memory_mb("RssAnon"))
            soak.inject(soak.random.choice(FAULTS))
        peak_mb = sum(live.memory_mb("VmHWM").values())
        crashes = sum(process.poll() not in (None, -signal.SIGKILL) for process in soak.processes)
        lost = soak.operator.lost_alerts()

    print(soak.operator.decided, "frames of {}x{}".format(*size), f"and {dict(soak.faults)}")
    print(f"crashes  {crashes}")
    print(f"alerts   {len(soak.operator.alerts)} raised, {len(lost)} lost")
    print(f"memory   {peak_mb:.0f} MB at its peak. Private, in fifths of the second half:")
    growth_mb = 0.0
    for name in memory_mb[0]:
        fifths = [np.median(part) for part in np.array_split([at[name] for at in memory_mb], 5)]
        growth_mb += fifths[-1] - fifths[2]
        print(f"  {name:22}", *(f"{mb:.1f}" for mb in fifths), "MB")
    print("fault to loss of reliability, median and worst:")
    for fault, times_s in sorted(soak.noticed_after_s.items()):
        print(f"  {fault:22} {np.median(times_s):.2f} s, {max(times_s):.2f} s of {len(times_s)}")
    sys.exit(bool(crashes or lost or growth_mb > MOST_GROWTH_MB))


if __name__ == "__main__":
    main()
