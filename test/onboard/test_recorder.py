import os
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
from rosbags.rosbag2 import Reader

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.recorder import RecorderSettings
from drone_autonomy.io.bags.bag import Bag
from drone_autonomy.io.bags.flight_bag import read_flight_bag
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.bags import ROSBAGS
from drone_autonomy.io.messages.records import DecisionInput, DecisionStart
from drone_autonomy.onboard import recorder as module
from drone_autonomy.onboard.recorder import Recorder
from test.io.messages.examples import ALERT, INPUTS
from test.waiting import wait_for

START = DecisionStart(1.0, "a1", "{}", "AR1: When ...", (ALERT,))
# The clock stands still, and then jumps back.
RECORDS = [DecisionInput.of(5.0 if index < 3 else 2.0, given) for index, given in enumerate(INPUTS)]


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(module, "SYNC_PERIOD_S", 0.02)


def recorded(flights, name="a1", **settings):
    recorder = Recorder(flights, RecorderSettings(**settings), replace(START, flight=name))
    for record in RECORDS:
        recorder.record(topics.DECISION_INPUTS, record)
    return recorder


def items(folder):
    with Bag(folder) as bag:
        return list(read_flight_bag(bag).items)


def keep_frame(recorder, size):
    recorder.record(topics.IMAGE_COMPRESSED, ROSBAGS.jpeg(1.0, os.urandom(size)))


def test_inputs_come_back_in_their_order_whatever_the_clock_did(tmp_path):
    recorder = recorded(tmp_path)
    recorder.close()
    assert items(recorder.folder) == [START, *RECORDS]


def test_the_bag_opens_in_another_library(tmp_path):
    recorder = recorded(tmp_path)
    recorder.close()
    with Reader(recorder.folder) as reader:
        assert reader.topics["/decision_inputs"].msgcount == len(RECORDS)
        assert len(list(reader.messages())) == 1 + len(RECORDS)


def test_a_recording_that_was_never_closed_is_readable(tmp_path):
    recorder = recorded(tmp_path / "flights")

    def after_a_power_cut():
        try:
            return items(shutil.copytree(recorder.folder, tmp_path / "cut", dirs_exist_ok=True))
        except (OSError, InputError):
            return None

    wait_for(lambda: after_a_power_cut() == [START, *RECORDS])
    recorder.close()


def test_frames_stop_before_the_cap_and_results_go_on(tmp_path):
    recorder = recorded(tmp_path, max_size_mb=1)
    keep_frame(recorder, 850_000)
    wait_for(lambda: recorder.warning)
    keep_frame(recorder, 850_000)
    recorder.record(topics.DECISION_INPUTS, RECORDS[0])
    recorder.close()
    assert not recorder.fault
    assert items(recorder.folder) == [START, *RECORDS, RECORDS[0]]
    assert next(recorder.folder.glob("*.mcap")).stat().st_size < 1e6


def test_recording_stops_at_the_cap_and_says_so(tmp_path):
    recorder = recorded(tmp_path, max_size_mb=0.1)
    keep_frame(recorder, 100_000)
    assert "max_size_mb" in wait_for(lambda: recorder.fault)
    recorder.record(topics.DECISION_INPUTS, RECORDS[0])
    recorder.close()
    assert items(recorder.folder) == [START, *RECORDS]


def test_an_earlier_flight_is_never_deleted_to_make_room(tmp_path):
    def fly(name):
        recorder = recorded(tmp_path, name, max_size_mb=1)
        keep_frame(recorder, 400_000)
        recorder.close()
        return recorder.folder

    flights = [fly(name) for name in "abcd"]
    assert all(items(folder)[1:] == RECORDS for folder in flights)


def test_a_folder_that_cannot_be_made_is_a_fault_and_not_an_error(tmp_path):
    (tmp_path / "file").touch()
    recorder = recorded(tmp_path / "file" / "flights")
    recorder.close()
    assert "Not a directory" in recorder.fault


def test_the_last_of_the_disk_is_left_for_the_journal(tmp_path, monkeypatch):
    earlier = recorded(tmp_path, "a0")
    earlier.close()
    monkeypatch.setattr(module, "RESERVE_BYTES", 10**18)
    recorder = recorded(tmp_path)
    assert f"nearly full: move old flights off {tmp_path}" in wait_for(lambda: recorder.fault)
    recorder.close()
    assert earlier.folder.exists()


def test_a_filling_disk_costs_frames_and_then_this_flight_but_no_old_one(tmp_path, monkeypatch):
    old, disk = tmp_path / "2001-01-01T10-00-00Z_a", SimpleNamespace(free=3e8)
    old.mkdir()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk)
    recorder = recorded(tmp_path)
    assert "move old flights off" in wait_for(lambda: recorder.warning)
    assert not recorder.fault
    disk.free = 0
    assert "nearly full" in wait_for(lambda: recorder.fault)
    recorder.close()
    assert items(recorder.folder) == [START, *RECORDS]
    assert old.exists()
