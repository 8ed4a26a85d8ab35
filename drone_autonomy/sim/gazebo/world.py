"""A Gazebo server of our own, on loopback, that moves only when it is stepped."""

import json
import math
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.rotation import matrix
from drone_autonomy.core.types.geometry import Quaternion
from drone_autonomy.sim.fields import grain, to_bytes
from drone_autonomy.sim.gazebo.scenery import PHYSICS_STEP_S, write_world
from drone_autonomy.sim.scenario import Scenario
from drone_autonomy.sim.world import CAMERA, FRAME_S, Demand, Snapshot

BRIDGE = Path(__file__).with_name("bridge.py")
OWN_PREFIX = Path(__file__).parents[3] / ".tools" / "gazebo"
PICTURE_SHAPE = CAMERA.height, CAMERA.width, 3
READ_NOISE = 1.5
"""In grey levels. Without it, a hovering camera would look frozen."""


@dataclass(frozen=True)
class Installation:
    """Gazebo's `gz` program, and a Python that has its bindings."""

    gz: Path
    python: Path

    @classmethod
    def find(cls, prefix: Path | None = None, python: Path | None = None) -> "Installation":
        """Look in a conda environment; or else on the PATH, and then where `make sim` installs."""
        folders = [prefix / "bin"] if prefix else [*os.get_exec_path(), OWN_PREFIX / "bin"]
        if not (gz := shutil.which("gz", path=os.pathsep.join(map(str, folders)))):
            where = prefix or "the PATH"
            raise InputError(f"no Gazebo in {where}: run `make sim`, or install Harmonic or Jetty")
        if python and not shutil.which(python):
            raise InputError(f"--gazebo-python {python} is not a program")
        beside = shutil.which("python3", path=Path(gz).parent)
        return cls(Path(gz).absolute(), python or Path(beside or sys.executable))

    def environment(self) -> dict[str, str]:
        environment = {**os.environ, "GZ_IP": "127.0.0.1"}
        environment.setdefault("GZ_PARTITION", f"drone_autonomy_{secrets.token_hex(4)}")
        prefix = self.gz.parents[1]
        if (prefix / "conda-meta").is_dir():
            # What activating it would do. The ROS wheels' libraries would shadow its own.
            environment["PATH"] = f"{self.gz.parent}{os.pathsep}{os.environ['PATH']}"
            environment["OGRE2_RESOURCE_PATH"] = str(prefix / "lib" / "OGRE-Next")
            for name in ("LD_LIBRARY_PATH", "PYTHONPATH"):
                environment.pop(name, None)
        return environment


class GazeboWorld:
    """A `World` with rotor physics. Its files and `gazebo.log` go into `folder`."""

    def __init__(self, scenario: Scenario, installation: Installation, folder: Path) -> None:
        sdf = write_world(scenario, folder)
        self._log = folder / "gazebo.log"
        self._frames = 0
        self._body_enu = Quaternion(0.0, 0.0, 0.0, 1.0)
        self._rng = np.random.default_rng(0)
        with self._log.open("wb") as log:
            self._bridge = subprocess.Popen(
                [installation.python, BRIDGE, installation.gz, sdf, str(PHYSICS_STEP_S)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=installation.environment(),
                start_new_session=True,
            )

    def step(self, demand: Demand) -> Snapshot:
        self._frames += 1
        time_s = round(self._frames * FRAME_S, 6)
        velocity_mps = np.array(demand.velocity_enu_mps) @ matrix(self._body_enu)
        pose, rgb = self._ask([time_s, velocity_mps.tolist(), demand.yaw_rate_radps])
        self._body_enu = Quaternion(*pose[3:])
        image = cv2.cvtColor(np.frombuffer(rgb, np.uint8).reshape(PICTURE_SHAPE), cv2.COLOR_RGB2BGR)
        noise = grain(self._rng, PICTURE_SHAPE, 3) * READ_NOISE
        return Snapshot(
            time_s, (pose[0], pose[1], pose[2]), self._body_enu, to_bytes(image + noise)
        )

    def close(self) -> None:
        with self._bridge:
            self._bridge.terminate()

    def _ask(self, request: object) -> tuple[list[float], bytes]:
        assert self._bridge.stdin
        assert self._bridge.stdout
        with suppress(BrokenPipeError):
            os.write(self._bridge.stdin.fileno(), f"{json.dumps(request)}\n".encode())
        reply = self._bridge.stdout.readline()
        rgb = self._bridge.stdout.read(math.prod(PICTURE_SHAPE))
        if len(rgb) < math.prod(PICTURE_SHAPE):
            self._bridge.wait()
            last_words = self._log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise InputError(f"{last_words} (see {self._log})")
        return json.loads(reply), rgb
