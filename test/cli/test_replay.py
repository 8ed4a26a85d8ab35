import json
import signal
import subprocess
import sys

import pytest

from drone_autonomy.io.bags.bag import Bag
from test.io.made import noise, write_video
from test.reports.flown import lines
from test.waiting import wait_for

WITHOUT_ROS = "import sys; sys.modules['rclpy'] = None; from drone_autonomy.cli import main; main()"


def command(*arguments):
    return [sys.executable, "-c", WITHOUT_ROS, "replay", *map(str, arguments)]


def run(*arguments):
    return subprocess.run(command(*arguments), capture_output=True, text=True, check=False)


def test_a_video_replays_without_ros_and_a_second_run_is_refused_in_one_line(tmp_path):
    video, out = write_video(tmp_path / "clip.mp4", [noise(0), noise(1)]), tmp_path / "out"
    first = run(video, "--out", out, "--set", "decision.detect_threshold=0.75")
    assert (first.returncode, first.stderr.count("\n")) == (0, 1)
    assert first.stderr.startswith("warning: nothing could be placed")
    assert first.stdout.endswith(f"Report: {out / 'report.html'}\n")
    summary = json.loads((out / "summary.json").read_text())
    assert (summary["frames"], summary["decision_settings"]["detect_threshold"]) == (2, 0.75)

    second = run(video, "--out", out)
    assert second.returncode == 2
    assert second.stderr.count("\n") == 1
    assert "--overwrite" in second.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_replay_and_leaves_readable_results(tmp_path, number):
    video, out = write_video(tmp_path / "long.mp4", [noise()] * 5000), tmp_path / "out"
    frames = out / "frames.jsonl"
    with subprocess.Popen(
        command(video, "--out", out), stderr=subprocess.PIPE, text=True
    ) as process:
        wait_for(lambda: frames.exists() and frames.stat().st_size)
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    summary = json.loads((out / "summary.json").read_text())
    assert (process.returncode, summary["complete"]) == (130, False)
    assert summary["frames"] == len(lines(frames)) < 5000
    assert "the replay was stopped" in (out / "report.html").read_text()
    with Bag(out / "bag") as bag:
        assert (bag.channels["/detections"].messages, bag.warnings) == (summary["frames"], [])
