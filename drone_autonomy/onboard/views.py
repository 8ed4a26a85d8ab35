"""What perception publishes for other readers than the rules, and only while they listen."""

import importlib.util
from typing import Any

import cv2

from drone_autonomy.core.types.decisions import State
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.topics import Topic
from drone_autonomy.io.overlay import draw_overlay
from drone_autonomy.io.ros.dialect import RCLPY, message_class
from drone_autonomy.io.ros.node import AutonomyNode, Publisher
from drone_autonomy.onboard.camera import Capture
from drone_autonomy.onboard.cameras import AircraftCamera
from drone_autonomy.onboard.throttle import Throttle

OVERLAY_QUALITY = 80
THUMBNAIL_QUALITY = 50


class Views:
    """The overlay in two sizes, the recorder's frames and the detections as `vision_msgs`."""

    def __init__(self, node: AutonomyNode, camera: AircraftCamera) -> None:
        def advertise(topic: Topic) -> Publisher:
            return node.advertise(camera.topic(topic))

        ros, recorder = node.settings.ros, node.settings.recorder
        overlay = _ThrottledPublisher(advertise(topics.OVERLAY), ros.overlay_rate_hz)
        thumbnail = _ThrottledPublisher(advertise(topics.THUMBNAIL), ros.downlink_rate_hz)
        self._overlays = [
            (overlay, ros.overlay_width_px, OVERLAY_QUALITY),
            (thumbnail, ros.downlink_width_px, THUMBNAIL_QUALITY),
        ]
        self._kept = _ThrottledPublisher(advertise(topics.KEPT_FRAMES), recorder.frame_rate_hz)
        self._kept_quality = recorder.jpeg_quality
        has_vision_msgs = importlib.util.find_spec("vision_msgs") is not None
        self._detections_2d = advertise(topics.DETECTIONS_2D) if has_vision_msgs else None
        self._state: State | None = None
        node.subscribe(topics.STATE, self._keep_state)

    def publish(self, capture: Capture, observation: Observation) -> None:
        stamp_s = observation.stamp_s
        if self._detections_2d and self._detections_2d.subscribers:
            self._detections_2d(detections_2d(observation))
        if self._kept.is_due(stamp_s):
            jpeg = capture.jpeg or _encode(capture.image, self._kept_quality)
            self._kept.publish(RCLPY.jpeg(stamp_s, jpeg))
        for paced, width_px, quality in self._overlays:
            if paced.is_due(stamp_s):
                overlay = draw_overlay(capture.image, observation, self._state, width_px)
                paced.publish(RCLPY.jpeg(stamp_s, _encode(overlay, quality)))

    def _keep_state(self, state: State) -> None:
        self._state = state


class _ThrottledPublisher:
    """A publisher that is due at a set rate, while someone listens."""

    def __init__(self, publish: Publisher, rate_hz: float) -> None:
        self.publish = publish
        self._throttle = Throttle(rate_hz)

    def is_due(self, stamp_s: float) -> bool:
        return self.publish.subscribers > 0 and self._throttle.is_due(stamp_s)


def detections_2d(observation: Observation) -> Any:
    header = RCLPY.header(observation.stamp_s)
    return message_class(topics.DETECTIONS_2D.type)(
        header=header, detections=[_detection_2d(found, header) for found in observation.detections]
    )


def _detection_2d(detection: Detection, header: Any) -> Any:
    result = message_class("vision_msgs/msg/ObjectHypothesisWithPose")()
    result.hypothesis.class_id = "person"
    result.hypothesis.score = float(detection.score)
    track = "" if detection.track is None else str(detection.track)
    message = message_class("vision_msgs/msg/Detection2D")(
        header=header, results=[result], id=track
    )
    centre = message.bbox.center.position
    centre.x, centre.y = map(float, detection.box.centre)
    message.bbox.size_x, message.bbox.size_y = map(float, detection.box[2:])
    return message


def _encode(image: Image, quality: int) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
