import json
from collections import Counter

import cv2
import numpy as np
import pytest

from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.reports.replay import replay
from drone_autonomy.sim.weather import spoil
from test.io.made import read
from test.reports.flown import lines


def covers(box, truth):
    left, top, width, height = truth
    x, y = box[0] + box[2] / 2, box[1] + box[3] / 2
    return abs(x - left - width / 2) <= width and abs(y - top - height / 2) <= height


def test_the_real_swimmer_is_one_sighting_and_not_a_stream_of_alerts(shared_data, tmp_path):
    summary = replay(shared_data / "flights" / "swimmer_bag", tmp_path)
    truth = json.loads((shared_data / "flights" / "swimmer.boxes.json").read_text())
    on_swimmer = Counter(
        detection["track"]
        for frame, box in zip(lines(tmp_path / "frames.jsonl"), truth, strict=True)
        for detection in frame["detections"]
        if covers(detection["box"], box)
    )
    (alert,) = (alert for alert in summary["alerts"] if alert["sighting"] in on_swimmer)
    assert on_swimmer[alert["sighting"]] > len(truth) / 2
    assert len(summary["alerts"]) <= 5


def test_a_person_on_a_lawn_in_clear_air_is_tracked_by_ar1(shared_data, tmp_path):
    replay(shared_data / "flights" / "lawn.mp4", tmp_path)
    fired = {(event["rule"], event["mode"]) for event in lines(tmp_path / "events.jsonl")}
    assert ("AR1", "tracking") in fired


@pytest.mark.parametrize("kind", ["snow", "fog", "rain"])
def test_in_heavy_weather_the_same_clip_is_never_tracked_by_ar1(shared_data, tmp_path, kind):
    rng = np.random.default_rng(0)
    for index, frame in enumerate(read(shared_data / "flights" / "lawn.mp4")[0][::2]):
        spoiled = spoil(frame.image, kind, 0.9, rng)
        cv2.imwrite(str(tmp_path / f"{index}.jpg"), spoiled)
    summary = replay(tmp_path, tmp_path / "out", fps=5)
    assert "AR1" not in summary["rules"]
    assert summary["trusted_frames"] == 0


def test_a_dji_photo_is_mapped_and_none_of_its_alerts_is_held_back(shared_data, tmp_path):
    eager = load_settings(overrides=["decision.alert_threshold=0.1"])
    summary = replay(shared_data / "telemetry" / "dji_photos" / "DJI_0031.JPG", tmp_path, eager)
    (frame,) = lines(tmp_path / "frames.jsonl")
    assert frame["position"] == pytest.approx([46.842371, -91.993954], abs=1e-6)
    assert "search.geojson" in summary["exports"]
    assert all(event["alert"] for event in lines(tmp_path / "events.jsonl") if event["priority"])
