"""Runs the live nodes through random faults, and fails on a crash, a lost alert or growing memory.

Between faults, frames go in as fast as the nodes take them. Kills come only in the first half, so
that a restart cannot hide a leak in the second. The gateway speaks to a real station, and --stream
adds a second camera, through a real RTSP server.
"""

import argparse
import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from drone_autonomy_msgs.srv import AnswerAlert
from sensor_msgs.msg import Image

from benchmarks.clips import Scenes
from benchmarks.onboard.rig import Rig, camera_messages, options, rig
from benchmarks.onboard.servers import Server, free_port
from benchmarks.processes import start
from drone_autonomy.core.types.decisions import Verdict
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import seconds

BLINDING = ["camera stops", "camera freezes", "bad frames", "perception hangs", "flood"]
FAULTS = [*BLINDING, "gateway hangs", "clock jumps back", "stamps stick"]
FAULTS_THAT_LOSE_STATE = ["perception is killed", "decision is killed", "disk fills"]
FAULT_S = 2.0
LONGEST_LEG_S = 30
LEAST_FAULTS = 40
FLOOD_SIZE, FLOOD_PEOPLE = (960, 720), 300
TELEMETRY_PERIOD_S = 0.2
PATIENCE_S = 60
MOST_GROWTH_MB = 20
STREAM_FPS = 10


class Operator:
    """Hears all that the drone says, and answers its alerts at random."""

    def __init__(self, live: Rig, chance: random.Random) -> None:
        self._live, self._chance = live, chance
        self.alerts: dict[str, Any] = {}
        self.trusts = self.linked = False
        self.decided = 0
        self.longest_gap_s = 0.0
        """Between one process's flight commands. With no frames they come every 0.4 s."""
        self.killed_s = self._decided_s = self._commanded_s = 0.0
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

    def kill_decision(self) -> None:
        self._live.nodes.processes["decision"].kill()
        self._live.nodes.processes["decision"].wait()
        self.killed_s = time.time()

    def lost_alerts(self) -> set[str]:
        """Give those that a decision named but never came, and those that a restart loses."""
        self._live.wait(FAULT_S)
        self.kill_decision()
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
        self.linked |= bool(state.search)
        self.trusts = not state.loss_of_reliability

    def _hear_command(self, command: Any) -> None:
        last_s, self._commanded_s = self._commanded_s, seconds(command.header.stamp)
        if last_s > self.killed_s:
            self.longest_gap_s = max(self.longest_gap_s, self._commanded_s - last_s)
        if (stamp_s := seconds(command.frame_stamp)) not in (0, self._decided_s):
            self.decided, self._decided_s = self.decided + 1, stamp_s


class Soak:
    """One long flight, over water with and without a swimmer."""

    def __init__(self, live: Rig, clips: dict[str, Any], size: tuple[int, int], seed: int) -> None:
        self.live, self._clips, self._size = live, clips, size
        self.random = random.Random(seed)
        self.operator = Operator(live, self.random)
        self.frames = 0
        self.faults: Counter[str] = Counter()
        self.processes: set[subprocess.Popen[bytes]] = set()
        self.noticed_after_s: dict[str, list[float]] = {}
        self._unanswered_s: deque[float] = deque(maxlen=2)
        self._telemetry_due_s = 0.0
        live.listen(topics.DETECTIONS, self._hear_detections)

    def fly(self, duration_s: float) -> None:
        """Keep one frame in the network and one waiting. Raise if the nodes do not recover."""
        clip = self._clips[self.random.choice(["swimmer", "water"])]
        self.operator.answer(most=8)
        before, end_s = self.operator.decided, time.monotonic() + duration_s
        while time.monotonic() < end_s or self.operator.decided == before:
            if time.monotonic() > end_s + PATIENCE_S:
                sys.exit("the nodes have stopped deciding")
            self.live.wait(0.5, until=lambda: len(self._unanswered_s) < 2)
            self.live.send(topics.IMAGE, message := next(clip))
            self._unanswered_s.append(seconds(message.header.stamp))
            self._keep_flying()

    def inject(self, fault: str) -> None:
        self.faults[fault] += 1
        perception, decision, gateway = map(
            self.live.nodes.processes.__getitem__, ("perception", "decision", "gateway")
        )
        begin: dict[str, Callable[[], object]] = {
            "perception hangs": lambda: perception.send_signal(signal.SIGSTOP),
            "gateway hangs": lambda: gateway.send_signal(signal.SIGSTOP),
            "perception is killed": perception.kill,
            "decision is killed": self.operator.kill_decision,
            "disk fills": lambda: resource.prlimit(decision.pid, resource.RLIMIT_FSIZE, (1, -1)),
        }
        begin.get(fault, bool)()
        self._endure(fault)
        perception.send_signal(signal.SIGCONT)
        gateway.send_signal(signal.SIGCONT)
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
        started_s = time.monotonic()
        while (elapsed_s := time.monotonic() - started_s) < FAULT_S:
            offsets_s = {"stamps stick": -time.time(), "clock jumps back": -60.0}
            self.live.clock_offset_s = offsets_s.get(fault, 0.0)
            self.live.film(stuck.get(fault, next(clip)))
            self.live.clock_offset_s = 0.0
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

    def _hear_detections(self, observation: Any) -> None:
        self.frames += 1
        done_s = seconds(observation.header.stamp) + 1e-6
        while (
            not observation.camera_name and self._unanswered_s and self._unanswered_s[0] <= done_s
        ):
            self._unanswered_s.popleft()


@contextmanager
def surroundings(arguments: argparse.Namespace, scenes: Scenes) -> Iterator[str]:
    """Run the station, and the stream if one is asked for. Give its address."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        arguments.set += [f"radio.port={free_port()}", f"radio.key={folder}/key"]
        settings = (f"--set={each}" for each in arguments.set)
        stack.callback(
            stack.enter_context(
                start(["console", folder / "search", "--port=0", *settings])
            ).terminate
        )
        if not arguments.stream:
            yield ""
            return
        server = stack.enter_context(Server(folder))
        server.camera(pictures=list(scenes.of(arguments.size, 1)), fps=STREAM_FPS)
        yield server.url()


def main() -> None:
    parser = options(__doc__, "1280x720")
    parser.add_argument("--stream", action="store_true", help="add a second camera")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.minutes < 3:
        parser.error("memory cannot be judged in under 3 minutes")
    scenes, size = Scenes(arguments.video), arguments.size
    clips = {
        "swimmer": camera_messages(scenes.of(size, 1)),
        "water": camera_messages(scenes.of(size, 0)),
        "flood": camera_messages(scenes.of(FLOOD_SIZE, FLOOD_PEOPLE)),
    }
    half_s = 30 * arguments.minutes
    leg_s = min(LONGEST_LEG_S, 2 * half_s / LEAST_FAULTS - FAULT_S)
    memory_mb = []
    with surroundings(arguments, scenes) as stream, rig(arguments, stream) as live:
        soak = Soak(live, clips, size, arguments.seed)
        end_s = time.monotonic() + half_s
        while time.monotonic() < end_s:
            soak.fly(leg_s)
            soak.inject(soak.random.choice(FAULTS + FAULTS_THAT_LOSE_STATE))
        # Recording stops for good on a full disk, and the network keeps room for its largest frame.
        for fault in ("decision is killed", "flood"):
            soak.fly(leg_s)
            soak.inject(fault)
        while time.monotonic() < end_s + half_s or len(memory_mb) < 5:
            soak.fly(leg_s)
            memory_mb.append(live.memory_mb("RssAnon"))
            soak.inject(soak.random.choice(FAULTS))
        peak_mb = sum(live.memory_mb("VmHWM").values())
        crashes = sum(process.poll() not in (None, -signal.SIGKILL) for process in soak.processes)
        lost = soak.operator.lost_alerts()

    print(soak.frames, "frames of {}x{}".format(*size), f"and {dict(soak.faults)}")
    print(f"crashes  {crashes}; the station was {'' if soak.operator.linked else 'never '}linked")
    print(f"decision's longest silence  {soak.operator.longest_gap_s:.2f} s")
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
