"""The package as colcon installs it on JetPack 6: Python 3.10, NumPy 1 and setuptools 59.6."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import cv2
import pytest

from drone_autonomy.core.types.decisions import Mode
from drone_autonomy.io.messages import topics
from drone_autonomy.io.ros.dialect import RCLPY
from test import river
from test.nodes import repeating
from test.waiting import wait_for

ROOT = Path(__file__).parents[2]
PYTHON = ROOT / ".tools" / "aircraft" / "bin" / "python"

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    workspace = tmp_path_factory.mktemp("workspace")
    build = [PYTHON, "-m", "colcon", "build", "--paths", ROOT]
    environment = {"PATH": os.environ["PATH"], "DRONE_AUTONOMY_ONBOARD": "1"}
    subprocess.run(build, cwd=workspace, env=environment, check=True, timeout=200)
    return workspace / "install" / "drone_autonomy"


def aloft(installed, *command):
    """Start one of the installed programs, with nothing of this checkout's environment."""
    kept = {name: value for name, value in os.environ.items() if name.startswith("ROS_")}
    return subprocess.Popen(
        [installed / "lib" / "drone_autonomy" / command[0], *map(str, command[1:])],
        cwd=installed,
        env={**kept, "PYTHONPATH": str(installed / "lib" / "python3.10" / "site-packages")},
    )


def test_the_stack_is_the_aircrafts_and_has_nothing_of_the_grounds(installed):
    listed = subprocess.check_output([PYTHON, "-m", "pip", "freeze", "--all"], text=True).lower()
    assert "setuptools==59.6.0" in listed
    assert "numpy==1." in listed
    assert [name for name in ("scipy", "fastapi", "rasterio", "torch") if name in listed] == []
    assert list(installed.rglob("*.safetensors")) == []


def test_every_data_file_is_installed(installed):
    package = installed / "lib" / "python3.10" / "site-packages" / "drone_autonomy"
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT / "drone_autonomy", text=True)
    missing = {name for name in tracked.split() if not (package / name).exists()}
    assert missing == {"models/default/weights.safetensors"}


def test_the_installed_nodes_find_a_swimmer_and_record_the_flight(installed, drone, radio):
    assert aloft(installed, "drone-autonomy", "rules", "check").wait(100) == 0
    settings = [
        *radio,
        f"recorder.folder={drone.folder}",
        "decision.stale_after_s=30",
        "decision.max_frame_age_s=30",
    ]
    arguments = ["--ros-args", "-r", f"__ns:={drone.namespace}", "-p", f"overrides:={settings}"]
    show = drone.advertise(topics.IMAGE_COMPRESSED)
    jpegs = [cv2.imencode(".jpg", picture)[1].tobytes() for picture in river.clip()]

    def next_frame():
        jpegs.append(jpegs.pop(0))
        show(RCLPY.jpeg(drone.probe.node.get_clock().now().nanoseconds / 1e9, jpegs[0]))

    with ExitStack() as stack:
        for name in ("perception", "decision", "gateway"):
            node = stack.enter_context(aloft(installed, f"{name}_node", *arguments))
            stack.callback(node.terminate)
        stack.enter_context(repeating(next_frame, 0.2))
        wait_for(lambda: any(alert.pictures and alert.score > 0.5 for alert in drone.alerts))
        wait_for(lambda: any(state.mode is not Mode.SEARCHING for state in drone.states))
        wait_for(lambda: "no link to the ground station" in drone.diagnosis("gateway")["message"])
    assert list(drone.home.rglob("*.mcap"))
