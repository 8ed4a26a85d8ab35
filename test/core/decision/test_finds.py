"""No find is lost: seeded flights through the real tracker, decider, journals and station."""

from benchmarks.core.finds import flown
from drone_autonomy.core.decision.alerts import Alerts

ONCE_LOST_SOMEBODY = [8, 127, 185, 609, 1412, 3713, 20437, 20590, 22968, 25062, 25674]


def losses(seeds, folder):
    flights = {seed: flown(seed, folder) for seed in seeds}
    assert sum(len(flight.due) for flight in flights.values()) >= len(flights)
    return {seed: lost for seed, flight in flights.items() if (lost := list(flight.losses()))}


def test_everyone_who_was_plainly_in_view_has_an_alert_of_their_own_at_the_station(tmp_path):
    assert losses([*range(20, 50), *ONCE_LOST_SOMEBODY], tmp_path) == {}


def test_the_flights_notice_alerts_that_are_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr(Alerts, "elapse", lambda *_: None)
    assert "no alert" in str(losses(range(20, 30), tmp_path))
