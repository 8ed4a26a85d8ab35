"""`drone-autonomy run`, as a user starts and stops it."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from drone_autonomy.core.detection.bundle import DEFAULT_BUNDLE
from drone_autonomy.core.errors import InputError
from drone_autonomy.io.bags.bag import Bag
from drone_autonomy.io.bags.flight_bag import is_flight_bag
from drone_autonomy.io.messages import topics
from test.waiting import PATIENCE_S, wait_for


@pytest.fixture
def run(ros_domain, tmp_path, radio):
    """Start the command in a process group of its own, as a shell does."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "drone_autonomy", "run", *arguments]
        command += ["--set", f"recorder.folder={tmp_path}", *(f"--set={each}" for each in radio)]
        started.append(
            subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
        )
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def ending_of(process):
    _, errors = process.communicate(timeout=PATIENCE_S)
    assert "Traceback" not in errors
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    return process.returncode, errors


def holds_a_flight(home):
    for folder in home.glob("flights/*"):
        with suppress(InputError), Bag(folder) as bag:
            return is_flight_bag(bag)
    return False


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)], ids=["^C", "TERM"]
)
def test_a_signal_leaves_no_process_and_a_readable_recording(run, probe, tmp_path, send, number):
    states, faults = (probe.listen(topic, "/d7") for topic in (topics.STATE, topics.CAMERA_FAULT))
    process = run("--namespace", "d7", "--image", "/camera/image_raw")
    wait_for(lambda: states and faults)
    assert "/camera/image_raw/compressed" in faults[0].data
    wait_for(lambda: holds_a_flight(tmp_path / "d7"))
    send(process.pid, number)
    assert ending_of(process)[0] == 0
    # Not "with no warning": on a busy machine the node can be killed before it writes the index.
    assert holds_a_flight(tmp_path / "d7")


def test_a_corrupt_bundle_is_refused_by_name(run, tmp_path):
    bundle = shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle")
    for network in bundle.glob("*.onnx"):
        network.write_bytes(network.read_bytes()[:1000])
    status, errors = ending_of(run("--set", f"detector.bundle={bundle}"))
    assert status == 2
    assert ".onnx" in errors


@pytest.mark.parametrize("arguments", [("--namespace", "drone-1"), ("--image", "my camera")])
def test_a_name_that_ros_would_refuse_gets_one_line(run, arguments):
    status, errors = ending_of(run(*arguments))
    assert (status, errors.count("\n")) == (2, 1)
    assert arguments[1] in errors
