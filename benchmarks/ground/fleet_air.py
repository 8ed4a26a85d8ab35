"""The air side of fleet.py: decision and gateway nodes for each drone, on scripted sightings.

It obeys lines on its standard input: `see DRONE SIGHTING SCORE` and `kill DRONE`.
"""

import os
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from itertools import cycle
from typing import Any

import cv2
import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor

from benchmarks.ground import fleet_network as network
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.tracking.pictures import take_picture
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.geometry import Box, LatLon, Place
from drone_autonomy.core.types.observations import Observation, Sighting
from drone_autonomy.core.types.reliability import Level, Reliability
from drone_autonomy.io.messages import topics
from drone_autonomy.io.ros.dialect import RCLPY, message_class, qos_profile
from drone_autonomy.io.ros.environment import loopback_only
from drone_autonomy.io.ros.node import Publisher
from drone_autonomy.onboard.supervisor import NodeSupervisor

FRAME_PERIOD_S = 0.5
SNOW = Reliability(0.9, (0.8, 1.0), Level.NO_CONFIDENCE, 0.05, 0.1, reasons=("heavy snow",))
BOX = Box(600, 300, 24, 36)
CAMERA = camera_from_fov(1280, 720, 70)
GRAIN = cv2.blur(np.random.default_rng(0).integers(0, 256, (720, 1280, 3), np.uint8), (3, 3))
PICTURE = take_picture(GRAIN, BOX, 1.0)
THUMBNAIL = PICTURE.context_jpeg


class Perception:
    """Shows one drone each sighting until its rules have alerted on it."""

    def __init__(self, node: Any, number: int) -> None:
        def advertise(topic: topics.Topic) -> Publisher:
            name = f"/drone_{number}/{topic.name}"
            kind, qos = message_class(topic.type), qos_profile(topic.qos)
            return Publisher(topic, node.create_publisher(kind, name, qos))

        self.in_view: dict[int, float] = {}
        self._home = moved(LatLon(41.67, -86.25), 0, 100 * number)
        self._observe, self._thumbnail = advertise(topics.DETECTIONS), advertise(topics.THUMBNAIL)
        self._frames = 0
        decisions = message_class(topics.DECISIONS.type), f"/drone_{number}/decisions"
        node.create_subscription(*decisions, self._on_decision, qos_profile(topics.DECISIONS.qos))

    def look(self) -> None:
        now_s = time.time()
        seen = Sighting(0, BOX, 0, 0.2, now_s, now_s, picture=PICTURE)
        sightings = tuple(
            replace(seen, id=id_, score=score, place=Place(moved(self._home, 30 * id_, 0), 3))
            for id_, score in self.in_view.copy().items()
        )
        pose = Pose(self._home, 30.0, from_compass(0, -1.2, 0))
        self._observe(Observation(now_s, 1280, 720, (), sightings, SNOW, camera=CAMERA, pose=pose))
        self._frames += 1
        if self._frames % round(1 / FRAME_PERIOD_S) == 0:
            self._thumbnail(RCLPY.jpeg(now_s, THUMBNAIL))

    def _on_decision(self, decision: Any) -> None:
        self.in_view.pop(decision.sighting, None)


def main(count: int, folder: str) -> None:
    settings = load_settings(
        None,
        [
            *network.radio(folder),
            f"recorder.folder={folder}",
            "decision.stale_after_s=5",
            "recorder.enabled=false",
        ],
    )
    os.environ.update(loopback_only())
    rclpy.init()
    node = rclpy.create_node("perception")
    eyes = [Perception(node, number) for number in range(count)]
    turns = cycle(eyes)
    node.create_timer(FRAME_PERIOD_S / count, lambda: Perception.look(next(turns)))
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    spinner = threading.Thread(target=executor.spin)
    with ExitStack() as stack:
        drones = [
            stack.enter_context(
                NodeSupervisor(settings, ["decision", "gateway"], namespace=f"drone_{number}")
            )
            for number in range(count)
        ]
        spinner.start()
        for line in sys.stdin:
            match line.split():
                case "see", drone, sighting, score:
                    eyes[int(drone)].in_view[int(sighting)] = float(score)
                case "kill", drone:
                    for process in list(drones[int(drone)].processes.values()):
                        process.kill()
        executor.shutdown()
        spinner.join()
    rclpy.shutdown()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
