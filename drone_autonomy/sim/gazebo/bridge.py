"""Runs a Gazebo server and steps it, one camera frame for each line of standard input.

This is a script for the Python that has Gazebo's bindings, so it imports nothing of the project's.
A request is a line of JSON: the time to run to, the velocity in body axes and the yaw rate. A reply
is a line of JSON with the position and the quaternion, and then the picture's RGB bytes.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

RELEASES = (("", ""), ("14", "11"), ("13", "10"))
"""The suffixes of `gz.transport` and `gz.msgs` in Jetty, Ionic and Harmonic."""
POSE, CAMERA = "/model/drone/pose", "/camera"
PATIENCE_S = 300.0
FIRST_FRAME_S = 10.0


class GazeboClient:
    """The client side of a paused server."""

    def __init__(self, server: "subprocess.Popen[bytes]", step_s: float) -> None:
        found = [pair for pair in RELEASES if find_spec("gz") and find_spec(f"gz.msgs{pair[1]}")]
        if not found:
            sys.exit(f"{sys.executable} lacks the Python bindings of Gazebo Harmonic or Jetty")
        transport, self._msgs = found[0]
        self._node = import_module(f"gz.transport{transport}").Node()
        self._server, self._step_s = server, step_s
        self._arrived = threading.Condition()
        self._latest: dict[str, Any] = {}
        self._steps = 0
        self._velocity = self._node.advertise("/drone/velocity", self._type("twist", "Twist"))

    def connect(self) -> None:
        """Wait until the server listens and its renderer is up, since a missed frame is final."""
        self._wait(lambda: self._control(0, timeout_ms=500))
        self._listen(POSE, self._type("pose", "Pose"))
        self._listen(CAMERA, self._type("image", "Image"))
        self._wait(self._velocity.has_connections)
        self.steer([0, 0, 0], 0)
        self._control(1)
        self._wait(lambda: CAMERA in self._node.topic_list())
        # A first frame proves the subscription. It can also be lost while that is being made.
        with self._arrived:
            self._arrived.wait_for(lambda: CAMERA in self._latest, FIRST_FRAME_S)

    def steer(self, velocity_mps: list[float], yaw_rate_radps: float) -> None:
        twist = self._type("twist", "Twist")()
        twist.linear.x, twist.linear.y, twist.linear.z = velocity_mps
        twist.angular.z = yaw_rate_radps
        self._velocity.publish(twist)

    def run_to(self, time_s: float) -> tuple[list[float], bytes]:
        # The request may time out though it ran, so it is never repeated: the stamps confirm it.
        self._control(round(time_s / self._step_s) - self._steps)
        self._wait(lambda: min(map(self._stamp_s, (POSE, CAMERA))) > time_s - self._step_s / 2)
        at, turn = self._latest[POSE].position, self._latest[POSE].orientation
        return [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w], self._latest[CAMERA].data

    def _stamp_s(self, topic: str) -> float:
        stamp = self._latest[topic].header.stamp if topic in self._latest else None
        return float(stamp.sec + stamp.nsec / 1e9) if stamp else 0.0

    def _type(self, module: str, name: str) -> Any:
        return getattr(import_module(f"gz.msgs{self._msgs}.{module}_pb2"), name)

    def _listen(self, topic: str, kind: Any) -> None:
        def keep(message: Any) -> None:
            with self._arrived:
                self._latest[topic] = message
                self._arrived.notify()

        self._node.subscribe(kind, topic, keep)

    def _control(self, steps: int, timeout_ms: int = 20) -> bool:
        kind, reply = self._type("world_control", "WorldControl"), self._type("boolean", "Boolean")
        request = kind(pause=True, multi_step=steps)
        self._steps += steps
        return bool(self._node.request("/world/river/control", request, kind, reply, timeout_ms)[0])

    def _wait(self, condition: Callable[[], bool]) -> None:
        signal.setitimer(signal.ITIMER_REAL, PATIENCE_S)
        with self._arrived:
            while not condition():
                if self._server.poll() is not None:
                    sys.exit(f"Gazebo exited with status {self._server.returncode}")
                self._arrived.wait(0.1)
        signal.setitimer(signal.ITIMER_REAL, 0)


def main(gz: str, world: str, step_s: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("Gazebo has stopped answering"))
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the bindings print
    command = [gz, "sim", "-s", "--headless-rendering", world]
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        simulator = GazeboClient(server, float(step_s))
        simulator.connect()
        for line in sys.stdin:
            time_s, velocity_mps, yaw_rate_radps = json.loads(line)
            simulator.steer(velocity_mps, yaw_rate_radps)
            pose, picture = simulator.run_to(time_s)
            replies.write(json.dumps(pose).encode() + b"\n" + picture)
            replies.flush()
    finally:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
