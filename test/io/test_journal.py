import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.decisions import Alert, Answer, Decision, Mode, Priority, Verdict
from drone_autonomy.core.types.geometry import LatLon, Place
from drone_autonomy.core.types.observations import Picture
from drone_autonomy.io.journal import Journal
from test.ground.station.helpers import full_disk

ALERT = Alert(
    id="f-1",
    revision=1,
    raised_s=4.0,
    updated_s=4.0,
    rule="AR2",
    priority=Priority.HIGH,
    reason="snow",
    sighting=3,
    place=Place(LatLon(41.67, -86.25), 2.0),
    pictures=(Picture(4.0, b"\xff\xd8crop", b"\xff\xd8context"),),
)
ANSWER = Answer("f-1", Verdict.CONFIRM, operator="Zoë", note="'); DROP TABLE journal; --")
DECISION = Decision(4.0, "AR2", Mode.AWAITING_OPERATOR, "snow", alert="f-1")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "journal.sqlite"


def read(path, kind):
    with closing(Journal(path)) as journal:
        return journal.read(kind)


def test_a_value_with_an_id_is_replaced_and_any_other_is_appended(path):
    with closing(Journal(path)) as journal:
        journal.write(ALERT, DECISION, ANSWER)
        journal.write(replace(ALERT, revision=2), DECISION, ANSWER)
    assert read(path, Alert) == [replace(ALERT, revision=2)]
    assert read(path, Decision) == [DECISION, DECISION]
    assert read(path, Answer) == [ANSWER, ANSWER]


def test_all_that_was_written_survives_kill_9(path):
    script = """
import sys, pathlib
from drone_autonomy.io.journal import Journal
from drone_autonomy.core.types.decisions import Answer, Verdict
journal = Journal(pathlib.Path(sys.argv[1]))
for number in range(100_000):
    journal.write(Answer(str(number), Verdict.REJECT, note="x" * 20_000))
    print(number, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script, path], stdout=subprocess.PIPE) as writer:
        told = [writer.stdout.readline().decode().strip() for _ in range(50)]
        writer.send_signal(signal.SIGKILL)
    assert [answer.alert for answer in read(path, Answer)][:50] == told


def test_a_full_disk_is_reported_and_nothing_is_lost_once_there_is_room(path):
    with closing(Journal(path)) as journal:
        with full_disk():
            journal.write(ALERT)
        assert str(path) in journal.fault
        journal.write(ANSWER)
        assert journal.fault == ""
    assert (read(path, Alert), read(path, Answer)) == ([ALERT], [ANSWER])


def test_a_journal_can_be_read_on_a_full_disk(path):
    with closing(Journal(path)) as journal:
        journal.write(ALERT)
    with full_disk():
        found = read(path, Alert)
    assert found == [ALERT]


def test_a_folder_that_cannot_be_made_is_a_fault_and_not_an_error(path):
    path.parent.write_text("a file in the way")
    journal = Journal(path)
    journal.write(ALERT)
    assert "cannot be written" in journal.fault
    path.parent.unlink()
    journal.close()
    assert read(path, Alert) == [ALERT]


def test_a_second_holder_is_refused(path):
    Journal(path).close()
    with closing(Journal(path)), pytest.raises(InputError, match="in use"):
        Journal(path)


def test_a_newer_format_is_refused(path):
    Journal(path).close()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="format 99"):
        Journal(path)


def test_another_kind_of_file_is_refused_and_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("search the east bank\n" * 20)
    with pytest.raises(InputError, match=r"notes\.txt is not a readable journal"):
        Journal(notes)
    assert notes.read_text() == "search the east bank\n" * 20


def test_a_drones_journal_of_format_1_still_opens(tmp_path):
    path = Path(shutil.copy(Path(__file__).parent / "data" / "drone-1.sqlite", tmp_path))
    assert read(path, Alert) == [ALERT]
    assert read(path, Answer) == [ANSWER]
    assert read(path, Decision) == [DECISION]
