from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest

from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.onboard.camera import CameraFeed
from drone_autonomy.onboard.frame_loop import FrameLoop
from test import river
from test.nodes import image_message
from test.waiting import wait_for


def test_a_frame_in_the_network_while_the_last_is_finished_changes_no_result():
    settings = load_settings(None, ["detector.threads=1"])
    frames = [Frame(1 + index / 4, image) for index, image in enumerate(river.clip())]
    serial, overlapped, feed = Perception(settings), Perception(settings), CameraFeed("/image")
    expected, observations, coming = [serial.observe(frame) for frame in frames], [], iter(frames)
    detected_so_far = []

    def offer_next():
        if frame := next(coming, None):
            feed.offer(image_message(frame.stamp_s, frame.image), 0.0)

    def detect(image):
        offer_next()
        detected_so_far.append(overlapped.detect(image))
        return detected_so_far[-1]

    def finish(capture, detected):
        wait_for(lambda: len(detected_so_far) >= min(len(observations) + 2, len(frames)))
        observations.append(overlapped.observe(Frame(capture.stamp_s, capture.image), detected))

    loop = FrameLoop(feed, SimpleNamespace(detect=detect, provider="cpu"), finish)
    with ThreadPoolExecutor() as pool, closing(feed):
        pool.submit(loop.run)
        offer_next()
        wait_for(lambda: loop.finished == len(frames))
    assert any(each.sightings for each in expected)
    assert observations == expected


def test_a_failure_in_the_last_stage_ends_the_loop():
    feed = CameraFeed("/image")

    def detect(image):
        feed.offer(image_message(1.0, image), 0.0)

    detect(river.clip()[0])
    with pytest.raises(ZeroDivisionError):
        FrameLoop(feed, SimpleNamespace(detect=detect, provider="cpu"), lambda *_: 1 / 0).run()
