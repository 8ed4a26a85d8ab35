from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from drone_autonomy.io.ros.dialect import RCLPY
from drone_autonomy.onboard import camera
from drone_autonomy.onboard.camera import CameraFeed
from test.nodes import image_message

IMAGE = np.full((48, 64, 3), (200, 100, 30), np.uint8)
JPEG = cv2.imencode(".jpg", IMAGE)[1].tobytes()


@pytest.fixture
def feed():
    return CameraFeed("/image")


def stamps_given(feed, *stamps_s):
    """Offer one frame each second from 100 s, and take each."""
    given = []
    for index, stamp_s in enumerate(stamps_s):
        feed.offer(image_message(stamp_s, IMAGE), 100.0 + index)
        given.append(feed.take().stamp_s)
    return given


def test_only_the_newest_frame_is_taken_and_the_rest_are_counted(feed):
    for stamp_s in (1, 2, 3):
        feed.offer(image_message(stamp_s, IMAGE), 0.0)
    assert feed.take().stamp_s == 3
    assert (feed.received, feed.skipped) == (3, 2)


def test_frames_with_no_stamp_are_timed_by_their_arrival(feed):
    assert stamps_given(feed, 0, 0, 0) == [100, 101, 102]


def test_a_stamp_that_sticks_runs_on_from_where_it_stuck(feed):
    assert stamps_given(feed, 7, 7, 7, 10) == [7, 8, 9, 10]


def test_a_looped_bag_is_passed_on_so_that_perception_can_reset(feed):
    assert stamps_given(feed, 7, 8, 1) == [7, 8, 1]


def test_a_jpeg_is_kept_for_the_recorder_as_it_came(feed):
    feed.offer(RCLPY.jpeg(1.0, JPEG), 0.0)
    capture = feed.take()
    assert capture.jpeg == JPEG
    assert np.allclose(capture.image, IMAGE, atol=3)


def test_a_driver_that_publishes_both_forms_is_read_once(feed, monkeypatch):
    monkeypatch.setattr(camera, "RAW_PREFERRED_S", 600)
    feed.offer(image_message(1.0, IMAGE), 0.0)
    feed.offer(RCLPY.jpeg(1.0, JPEG), 0.0)
    assert feed.take().jpeg is None
    assert feed.received == 1


def test_closing_ends_a_wait(feed):
    with ThreadPoolExecutor() as pool:
        taken = pool.submit(feed.take)
        feed.close()
        assert taken.result() is None
