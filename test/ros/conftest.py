import fcntl
import tempfile
from pathlib import Path

import pytest

from drone_autonomy.ros import processes
from drone_autonomy.ros.environment import camera_environment
from test.ros.helpers import Drone, Probe
from test.waiting import PATIENCE_S

DOMAINS = range(60, 100)


@pytest.fixture
def ros_domain(monkeypatch, tmp_path):
    """Put this test, and the processes that it starts, in a loopback domain of their own."""
    for domain in DOMAINS:
        with Path(tempfile.gettempdir(), f"drone_autonomy_domain_{domain}.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            variables = {"ROS_DOMAIN_ID": domain, "ROS_LOG_DIR": tmp_path / "ros_log"}
            for name, value in {**camera_environment(), **variables}.items():
                monkeypatch.setenv(name, str(value))
            yield domain
            return
    pytest.fail("no ROS domain is free")


@pytest.fixture
def probe(ros_domain):
    """A node in the test's own process."""
    with Probe() as probe:
        yield probe


@pytest.fixture
def drone(probe, tmp_path, monkeypatch):
    """Real onboard nodes, once the test calls `start`."""
    monkeypatch.setattr(processes, "STOP_WITHIN_S", PATIENCE_S)  # a busy machine closes slowly
    with Drone(probe, tmp_path / "drone") as drone:
        yield drone
