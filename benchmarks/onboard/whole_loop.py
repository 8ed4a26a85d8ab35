"""Flies the whole loop on an autopilot's simulator, and says how often a walker was in the picture.

  python -m benchmarks.onboard.whole_loop udpin:127.0.0.1:14540 udpin:127.0.0.1:14541

The first address is the pilot's and the second the MAVLink node's: two ports of one simulator that
runs in real time. Pictures are rendered from its pose. The real nodes and model see them, and
the operator presses Enable and Confirm through the console's HTTP interface and the radio gateway.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from statistics import fmean
from typing import Any

import cv2
import numpy as np

from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.io.radio.keys import make_key
from drone_autonomy.onboard.flight.link import Link
from drone_autonomy.onboard.supervisor import NodeSupervisor
from drone_autonomy.sim.rendered import RenderedWorld
from drone_autonomy.sim.scenario import Scenario, ScenarioFigure
from drone_autonomy.sim.sim_node import DroneTopics, simulator
from drone_autonomy.sim.trials.rig import TrialRig
from drone_autonomy.sim.world import CAMERA, CAMERA_TILT_RAD, FRAME_S

DRONE = "drone_1"
BANK_M = 14.0
"""How far north of the river's middle the search flies, and the person walks."""
WALKER = ScenarioFigure(kind="standing", at_m=(50, BANK_M + 1), drift_mps=1.4, look=1)
CONSOLE_PORT = 8089


class Operator(threading.Thread):
    """Watches the console as its page does."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.view: dict[str, Any] = {"drones": [], "queue": []}

    @property
    def drone(self) -> dict[str, Any]:
        return next(iter(self.view["drones"]), {})

    def run(self) -> None:
        while True:
            with suppress(OSError):
                self.view = self.call("view")
            time.sleep(0.5)

    def call(self, path: str, **fields: Any) -> Any:
        body = json.dumps(fields).encode() if fields else None
        url = f"http://127.0.0.1:{CONSOLE_PORT}/api/{path}"
        request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
        with urllib.request.urlopen(request, timeout=30) as reply:
            return json.load(reply)

    def answer(self, verdict: str, seen: dict[str, int]) -> None:
        receipt = self.call("answer", action=str(time.time()), verdict=verdict, seen=seen)
        print(f"{verdict}: {'accepted' if receipt['accepted'] else receipt['message']}")


class RenderedCamera(threading.Thread):
    """Renders the newest pose, and notes whether the walker was in each picture."""

    def __init__(self, rig: TrialRig, topics: DroneTopics) -> None:
        super().__init__(daemon=True)
        self.walker_seen: list[bool] = []
        self._rig, self._topics = rig, topics
        route = (0, BANK_M), (100, BANK_M)
        self._world = RenderedWorld(Scenario(duration_s=1, route_m=route, figures={"": WALKER}))
        self._pose = None
        self._closed = threading.Event()
        rig.watchers.append(self._note_pose)

    def close(self) -> None:
        self._closed.set()
        if self.is_alive():
            self.join()

    def _note_pose(self) -> None:
        pilot = self._rig.pilot
        position_m = np.array([pilot.at.imag, pilot.at.real + BANK_M, pilot.height_m])
        self._pose = time.time(), position_m, self._rig.camera_enu

    def run(self) -> None:
        start_s = time.time()
        while self._pose is None:
            time.sleep(0.01)
        while not self._closed.is_set():
            stamp_s, position_m, camera_enu = self._pose
            image = self._world.draw(position_m, camera_enu, stamp_s - start_s)
            self.walker_seen.append(WALKER.look in self._world.boxes)
            self._topics.describe_camera(stamp_s, CAMERA)
            self._topics.show(stamp_s, cv2.imencode(".jpg", image)[1].tobytes())
            time.sleep(max(stamp_s + FRAME_S - time.time(), 0))


def fly(rig: TrialRig, operator: Operator, camera: RenderedCamera, seconds: float) -> None:
    pilot = rig.pilot

    def mode() -> str:
        return str((operator.drone.get("state") or {}).get("mode"))

    def enable() -> None:
        with suppress(OSError):  # refused until the drone has said who flies it
            operator.call("flight", drone=DRONE, enable=True)

    pilot.require(lambda: operator.drone.get("linked"), 120, "the drone is not on the console")
    rig.start_mission(4)
    pilot.require(lambda: pilot.item == rig.lane_item, 90, "the mission did not start")
    camera.start()
    pilot.insist(enable, lambda: mode() != "manual", 20, "flight was not enabled")
    pilot.require(lambda: rig.off_mission, 90, "the walker was not followed")
    first, left = len(camera.walker_seen), pilot.at
    pilot.require(lambda: operator.drone.get("target"), 20, "no alert reached the console")
    operator.answer("confirm", operator.drone["target"]["seen"])
    pilot.sleep(seconds)
    seen = camera.walker_seen[first:]
    print(f"in {fmean(seen):.1%} of {len(seen)} pictures; the drone is {mode()}")
    operator.answer("release", operator.drone["target"]["seen"])
    pilot.require(lambda: not rig.off_mission, 120, "the search did not resume")
    gap_m = abs(pilot.at - left)
    pilot.sleep(6)
    print(f"resumed {gap_m:.1f} m from where it left: {pilot.mode_name}, {pilot.speed_mps:.1f} m/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pilot_url")
    parser.add_argument("node_url")
    parser.add_argument("--seconds", type=float, default=60, help="How long to follow.")
    parser.add_argument("--set", action="append", default=[], dest="overrides")
    given = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="whole_loop_"))
    print(f"The nodes' log and recording are in {folder}")
    overrides = [
        f"geo.mount_pitch_deg={-math.degrees(CAMERA_TILT_RAD)}",
        "geo.max_slope_deg=0",
        "radio.station=127.0.0.1",
        f"radio.key={folder / 'team.key'}",
        f"recorder.folder={folder}",
        f"fleet.port={CONSOLE_PORT}",
        *given.overrides,
    ]
    pilots = load_settings(None, [*overrides, f"mavlink.url={given.pilot_url}"])
    settings = load_settings(None, [*overrides, f"mavlink.url={given.node_url}"])
    make_key(Path(settings.radio.key))
    os.environ["ROS_LOG_DIR"] = str(folder / "ros_log")
    with ExitStack() as stack:
        rig = TrialRig(stack.enter_context(closing(Link(pilots.mavlink))), pilots)
        log = stack.enter_context((folder / "nodes.log").open("wb"))
        stack.enter_context(NodeSupervisor(settings, namespace=DRONE, output=log))
        console = [sys.executable, "-m", "drone_autonomy", "console", str(folder / "search")]
        console += [f"--set={each}" for each in overrides]
        stack.callback(stack.enter_context(subprocess.Popen(console, stdout=log)).terminate)
        topics = DroneTopics(stack.enter_context(simulator(None)), DRONE)
        (operator := Operator()).start()
        rig.wait_until_ready()
        camera = stack.enter_context(closing(RenderedCamera(rig, topics)))
        fly(rig, operator, camera, given.seconds)


if __name__ == "__main__":
    main()
