import fcntl
import signal
import tempfile
from pathlib import Path

import pytest

from drone_autonomy.io.ros.environment import camera_environment
from drone_autonomy.onboard import supervisor
from test.waiting import PATIENCE_S, free_port

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
DOMAINS = range(60, 100)

# A shell's background job ignores Ctrl-C, and so would every process that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data is not at ../shared/data")
    return SHARED_DATA


@pytest.fixture
def radio(tmp_path):
    """The settings that give this test's drones and station a port and a key of their own."""
    return [f"radio.port={free_port()}", f"radio.key={tmp_path / 'team.key'}"]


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
    from test.nodes import Probe

    with Probe() as probe:
        yield probe


@pytest.fixture
def drone(probe, tmp_path, monkeypatch):
    """Real onboard nodes, once the test calls `start`."""
    from test.nodes import Drone

    # These tests read what a node wrote as it closed, which a busy machine may do slowly. How soon
    # the nodes stop is a speed, and `benchmarks.reports.wide --stop-after` measures it.
    monkeypatch.setattr(supervisor, "STOP_WITHIN_S", PATIENCE_S)
    with Drone(probe, tmp_path / "drone") as drone:
        yield drone


@pytest.fixture
def stream_server(tmp_path):
    """A real RTSP, RTMP and SRT server on loopback."""
    from test.io.streams.server import MEDIAMTX, Server

    if not MEDIAMTX:
        pytest.skip("mediamtx is not installed")
    with Server(tmp_path) as server:
        yield server
