"""Plays a bag's camera and telemetry at their recorded pace, on perception's topics."""

import time
from pathlib import Path
from typing import Any

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.bags.bag import Bag, MessageError
from drone_autonomy.io.bags.camera_bag import read_camera_bag
from drone_autonomy.io.bags.storage import RawMessage
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import NS_PER_S
from drone_autonomy.io.messages.images import stamp_of
from drone_autonomy.io.messages.sensors import SENSOR_TOPICS
from drone_autonomy.io.ros.dialect import RCLPY, message_class
from drone_autonomy.io.ros.environment import SHARED_MEMORY_PROFILE
from drone_autonomy.io.ros.main import run_node
from drone_autonomy.io.ros.node import AutonomyNode

POLL_PERIOD_S = 0.01
LINGER_S = 0.5
"""Time for the last frame to get through before the launch ends."""


class PlayerNode(AutonomyNode):
    """Waits for perception and decision, then plays the parameter `bag` once.

    The parameter `topic` picks among several cameras.
    """

    dds_profile = SHARED_MEMORY_PROFILE

    def __init__(self) -> None:
        super().__init__("player")
        self.finished = False

    def set_up(self) -> None:
        path, topic = (self.get_parameter_or(name).value for name in ("bag", "topic"))
        if not path:
            raise InputError("the player needs the parameter bag")
        self._bag = self.resources.enter_context(Bag(Path(path).expanduser()))
        sources = read_camera_bag(self._bag, self.settings.geo, topic or None, {}).sources
        for warning in self._bag.warnings:
            self.get_logger().warning(warning)
        is_raw = self._bag.topics[sources["image"]] == topics.IMAGE.type
        roles = {sources[role.name]: role for role in SENSOR_TOPICS if role.name in sources}
        roles[sources["image"]] = topics.IMAGE if is_raw else topics.IMAGE_COMPRESSED
        self._by_topic = {name: self.advertise(role) for name, role in roles.items()}
        self._camera = self._by_topic[sources["image"]]
        self._messages = self._bag.messages(self._by_topic)
        self._next = next(self._messages, None)
        self._offset_s: float | None = None
        self._played_s = 0.0
        self.every(POLL_PERIOD_S, self._play)

    def _play(self) -> None:
        now_s = time.monotonic()
        if self._next is None:
            self.finished = now_s > self._played_s + LINGER_S
        elif self._offset_s is not None:
            while self._next and self._next.time_ns / NS_PER_S + self._offset_s <= now_s:
                self._publish(self._next)
                self._next, self._played_s = next(self._messages, None), now_s
        elif self._camera.subscribers and self.count_subscribers(topics.DETECTIONS.name):
            self._offset_s = now_s - self._next.time_ns / NS_PER_S

    def _publish(self, raw: RawMessage) -> None:
        publish = self._by_topic[raw.topic]
        try:
            if self._bag.topics[raw.topic] == publish.topic.type:
                publish(self._bag.cdr(raw))
            else:
                publish(_as_compressed_image(self._bag.deserialize(raw)))
        except MessageError as error:
            self.get_logger().warning(f"{raw.topic}: {error}", throttle_duration_sec=5)


def _as_compressed_image(packet: Any) -> Any:
    """Carry a video packet, whose own type is seldom installed, with its codec as the format."""
    return message_class(topics.IMAGE_COMPRESSED.type)(
        header=RCLPY.header(stamp_of(packet)),
        format=packet.format if hasattr(packet, "format") else packet.encoding,
        data=RCLPY.octets(packet.data.tobytes()),
    )


def main() -> None:
    run_node(PlayerNode, done=lambda node: node.finished)


if __name__ == "__main__":
    main()
