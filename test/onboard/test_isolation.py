"""Real nodes in one network namespace, and the ground in another. It needs root and iproute2."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.heavy
@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("ip"), reason="needs root and iproute2")
def test_the_station_hears_the_aircraft_and_no_ros_on_the_network_does(tmp_path):
    command = [sys.executable, Path(__file__).with_name("two_hosts.py"), tmp_path]
    here = Path(__file__).parents[1]
    environment = {**os.environ, "PYTHONPATH": f"{here}:{here.parent}"}
    done = subprocess.run(command, env=environment, capture_output=True, timeout=240, check=False)
    assert done.returncode == 0, done.stderr.decode()
    found = json.loads(done.stdout.splitlines()[-1])
    # The ordinary node keeps to ROS's LOCALHOST range, and shows that the search would find ours.
    assert found == {"drones": ["the drone"], "nodes": ["ordinary", "stranger"], "ports": []}
