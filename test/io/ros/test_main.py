"""A node's process, with small nodes that do one thing each."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree.ElementTree import canonicalize

import pytest

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.io.ros.environment import IMAGE_RECEIVER_PROFILE, LOOPBACK_PROFILE
from drone_autonomy.onboard.supervisor import NodeSupervisor
from test.waiting import wait_for

SCRIPT = """
import os, time
from drone_autonomy.io.ros.main import run_node
from drone_autonomy.io.ros.node import AutonomyNode

class Example(AutonomyNode):
    def __init__(self):
        super().__init__("example")

    def set_up(self):
        {set_up}

run_node(Example, done=lambda node: {done})
"""
PARAMETER_FILE = Path(__file__).parents[3] / "config" / "autonomy.yaml"
RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"


def run(set_up, *parameters, done=True, flags=(), **environment):
    arguments = [*flags, *(part for parameter in parameters for part in ("-p", parameter))]
    return subprocess.run(
        [sys.executable, "-c", SCRIPT.format(set_up=set_up, done=done), "--ros-args", *arguments],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )


def test_a_node_that_hangs_prints_where_and_exits(ros_domain):
    result = run("self.every(0.1, lambda: time.sleep(600))", "ros.hang_timeout_s:=2", done=False)
    assert result.returncode == 1
    assert "in <lambda>" in result.stderr


@pytest.mark.parametrize(
    ("name", "discovery", "expected"),
    [
        ("perception", "localhost", "SYSTEM_DEFAULT"),
        ("perception", "network", "OFF"),
        ("decision", "network", "SYSTEM_DEFAULT"),
        ("mavlink", "network", "SYSTEM_DEFAULT"),
    ],
)
def test_only_perception_can_be_put_on_the_network(ros_domain, name, discovery, expected):
    set_up, flags = f"print(os.environ['{RANGE}'])", ["-r", f"__node:={name}"]
    result = run(set_up, f"ros.discovery:={discovery}", flags=flags, **{RANGE: "OFF"})
    assert (result.returncode, result.stdout.strip()) == (0, expected)


def udp_addresses(pid):
    own = {os.path.realpath(each).rpartition("/")[2] for each in Path(f"/proc/{pid}/fd").iterdir()}
    rows = map(str.split, Path("/proc/net/udp").read_text().splitlines()[1:])
    return {row[1].split(":")[0] for row in rows if f"socket:[{row[9]}]" in own}


def test_all_bind_to_loopback_and_only_perception_opens_shared_memory(probe, tmp_path):
    """A process that hangs there can hold a lock, and stop a publisher for a second."""
    with NodeSupervisor(Settings(recorder={"folder": str(tmp_path)})) as nodes:
        for name in nodes.processes:
            wait_for(lambda name=name: name in probe.node.get_node_names())
        maps = {name: Path(f"/proc/{each.pid}/maps") for name, each in nodes.processes.items()}
        sharing = [name for name in maps if "/dev/shm/fastrtps" in maps[name].read_text()]
        addresses = {at for each in nodes.processes.values() for at in udp_addresses(each.pid)}
    assert sharing == ["perception"]
    assert addresses == {"0100007F"}  # 127.0.0.1


def test_the_image_receivers_profile_adds_nothing_but_shared_memory():
    plain, shared = (
        canonicalize(from_file=each, strip_text=True)
        for each in (LOOPBACK_PROFILE, IMAGE_RECEIVER_PROFILE)
    )
    name = "<transport_id>shared_memory</transport_id>"
    descriptor = f"<transport_descriptor>{name}<type>SHM</type></transport_descriptor>"
    assert shared.replace(descriptor, "").replace(name, "") == plain


def test_the_shipped_parameter_file_suits_ros_and_config_alike(ros_domain):
    assert load_settings(PARAMETER_FILE) == Settings()
    check = "assert self.settings == type(self.settings)()"
    assert run(check, flags=["--params-file", PARAMETER_FILE]).returncode == 0


def test_parameters_beat_overrides_which_beat_the_file(ros_domain, tmp_path):
    config = tmp_path / "settings.yaml"
    config.write_text("ros: {overlay_rate_hz: 1, downlink_rate_hz: 1, hang_timeout_s: 100}")
    result = run(
        "r = self.settings.ros; print(r.overlay_rate_hz, r.downlink_rate_hz, r.hang_timeout_s)",
        f"config:={config}",
        "overrides:=[ros.downlink_rate_hz=2, ros.hang_timeout_s=200]",
        "ros.hang_timeout_s:=300",
    )
    assert result.stdout.split() == ["1.0", "2.0", "300.0"]


def test_no_node_takes_the_name_of_one_of_rclpys_own_attributes(probe):
    package = Path(__file__).parents[3] / "drone_autonomy"
    sources = [path.read_text() for path in package.rglob("*node.py")]
    nodes = "".join(text for text in sources if "AutonomyNode" in text)
    assert set(re.findall(r"self\.(_\w+)", nodes)) & vars(probe.node).keys() == set()
