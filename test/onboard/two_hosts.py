"""Starts an aircraft on another host, and prints what the ground can reach of it."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import rclpy
from waiting import wait_for

from benchmarks.ground import fleet_network as network
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.ground.radio import listening
from drone_autonomy.ground.station.shared import SharedStation
from drone_autonomy.io.radio.keys import make_key

ORDINARY_NODE = "import rclpy; rclpy.init(); rclpy.spin(rclpy.create_node('ordinary'))"


def from_the_ground(folder):
    network.move_to_the_ground()
    given = [
        *network.radio(folder),
        f"fleet.journal={folder}/station.sqlite",
        f"recorder.folder={folder}",
        "mavlink.url=udpin:127.0.0.1:14540",
        "ros.discovery=network",
    ]
    settings = load_settings(None, given)
    make_key(Path(settings.radio.key))
    nodes = (
        "from drone_autonomy.core.settings.loading import load_settings as load;"
        "from drone_autonomy.onboard.supervisor import NodeSupervisor as Nodes;"
        f"Nodes(load(None, {given}), ['decision', 'gateway', 'mavlink']).__enter__().wait()"
    )
    aloft = [*network.IN_THE_AIR, sys.executable, "-c"]
    with ExitStack() as stack:
        shared = stack.enter_context(closing(SharedStation(settings)))
        stack.enter_context(listening(shared))
        subprocess.Popen([*aloft, nodes], stdout=sys.stderr)

        def drones():
            with shared.station() as station:
                return [name for name, drone in station.drones.items() if drone.authority]

        found = {"drones": wait_for(drones)}
        sockets = subprocess.check_output([*network.IN_THE_AIR, "ss", "-Hlntu"], text=True)
        addresses = [line.split()[4] for line in sockets.splitlines()]
        found["ports"] = [each for each in addresses if not each.startswith("127.0.0.1:")]
        local = {**os.environ, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
        subprocess.Popen([*aloft, ORDINARY_NODE], env=local, stdout=sys.stderr)
        os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET", ROS_STATIC_PEERS=network.AIR)
        rclpy.init()
        stranger = rclpy.create_node("stranger")
        wait_for(lambda: "ordinary" in stranger.get_node_names())
        time.sleep(3)
        sys.stdout.write(json.dumps(found | {"nodes": sorted(stranger.get_node_names())}) + "\n")


if __name__ == "__main__":
    from_the_ground(sys.argv[1])
