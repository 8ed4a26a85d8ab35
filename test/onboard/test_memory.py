import shutil
import time
from pathlib import Path

import pytest

from drone_autonomy.core.types.decisions import Alert, Supervision
from drone_autonomy.io.journal import Journal
from drone_autonomy.onboard.memory import RESUME_WITHIN_S, Memory
from test.core.decision.helpers import Flight


class Drone(Flight):
    """The decider as its node starts it, from a journal."""

    def __init__(self, path, name):
        self.journal = Journal(path)
        self.memory = Memory(self.journal)
        super().__init__(None, self.memory.alerts, name, self.memory.orders)

    def step(self, given, after_s=0.0):
        fired = super().step(given, after_s)
        self.memory.keep(given, self.outcome)
        return fired

    def restarted(self):
        self.journal.close()
        return Drone(self.journal.path, "again")


@pytest.fixture
def drone(tmp_path):
    drone = Drone(tmp_path / "journal.sqlite", "first")
    drone.step(Supervision(always_ask=True, search="monday"))
    drone.see({1: 0.9})
    return drone


def test_a_restart_with_the_link_down_keeps_the_search_its_alerts_and_always_ask(drone):
    again = drone.restarted()
    assert again.see({1: 0.99}) == ["ASK"]
    assert (again.state.search, again.alert(1).id) == ("monday", "first-1")


def test_the_next_day_only_its_own_search_hears_of_an_alert(drone, monkeypatch):
    drone.see({2: 0.5}, for_s=5)
    drone.see({3: 0.5})  # the link is down by now
    tomorrow_s = time.time() + 4 * RESUME_WITHIN_S
    monkeypatch.setattr(time, "time", lambda: tomorrow_s)
    again = drone.restarted()
    assert again.decider.alerts == ()
    assert again.memory.owed("tuesday", again.decider) == []
    assert sorted(each.sighting for each in again.memory.owed("monday", again.decider)) == [1, 2, 3]
    assert again.memory.owed("monday", again.decider) == []


def test_a_search_that_is_opened_again_gets_its_alerts_back(drone):
    drone.step(Supervision(search="by mistake"))
    again = drone.restarted()
    assert again.decider.alerts == ()
    assert [each.id for each in again.memory.owed("monday", again.decider)] == ["first-1"]


def test_a_journal_of_release_0_2_opens_as_a_search_of_its_own(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "io/data/drone-1.sqlite", tmp_path / "journal")
    drone = Drone(path, "new")
    assert len(drone.decider.alerts) == len(drone.journal.read(Alert)) > 0
    drone.step(Supervision(search="today"))
    assert drone.decider.alerts == ()
