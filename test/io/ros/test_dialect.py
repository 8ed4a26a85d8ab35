from dataclasses import replace

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from drone_autonomy.io.messages.bags import ROSBAGS, typestore
from drone_autonomy.io.messages.convert import from_message, to_message, type_name
from drone_autonomy.io.ros.dialect import RCLPY, message_class
from test.io.messages.examples import ALERT, VALUES


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_rclpy_reads_what_either_library_wrote(value):
    kind, name = type(value), type_name(type(value))
    from_rclpy = serialize_message(to_message(value, RCLPY))
    from_rosbags = bytes(typestore().serialize_cdr(to_message(value, ROSBAGS), name))
    for data in (from_rclpy, from_rosbags):
        assert from_message(deserialize_message(data, message_class(name)), kind) == value


def test_numpy_scalars_are_sent_as_plain_numbers():
    message = to_message(replace(ALERT, score=np.float32(0.5), sighting=np.int64(4)), RCLPY)
    received = deserialize_message(serialize_message(message), type(message))
    assert (received.score, received.sighting) == (0.5, 4)
