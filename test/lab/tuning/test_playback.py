import pytest

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.lab.tuning import operator
from drone_autonomy.lab.tuning.playback import fly, searched_share
from test.lab.tuning.made import log

SETTINGS = Settings()
FAINT = (SETTINGS.decision.alert_threshold + SETTINGS.decision.detect_threshold) / 2


@pytest.fixture(autouse=True)
def steady_operator(monkeypatch):
    monkeypatch.setattr(operator, "WRONG_SHARE", 0)
    monkeypatch.setattr(operator, "SPREAD", 0)


def test_a_clear_person_is_tracked_at_once_with_one_alarm():
    tally = fly(log(people=[0.99]), SETTINGS)
    assert tally.found == {0}
    assert tally.tracked_after_s[0] < 1
    assert (len(tally.interruptions), tally.wrong_tracks, tally.false_alerts) == (1, set(), set())


@pytest.mark.parametrize(("uncertainty", "always_ask"), [(0.9, False), (0.01, True)])
def test_asking_costs_an_interruption_and_the_operator_s_time(uncertainty, always_ask):
    tally = fly(log(people=[0.99], uncertainty=uncertainty), SETTINGS, always_ask=always_ask)
    assert (tally.found, len(tally.interruptions)) == ({0}, 1)
    assert tally.tracked_after_s[0] == pytest.approx(operator.MEDIAN_S, abs=1)


def test_a_faint_person_is_reached_only_after_flying_back():
    tally = fly(log(people=[FAINT]), SETTINGS)
    assert (tally.found, tally.interruptions) == ({0}, [])
    assert tally.tracked_after_s[0] == pytest.approx(2 * operator.MEDIAN_S - 1.8, abs=2)


def test_a_person_whom_the_detector_misses_still_counts():
    flight = log(people=[0])
    assert (len(flight.in_view_s), fly(flight, SETTINGS).found) == (1, set())


def test_a_log_that_is_tracked_is_one_wrong_track_and_no_lost_target():
    tally = fly(log(things=[0.99]), SETTINGS)
    assert (len(tally.wrong_tracks), len(tally.false_alerts), len(tally.interruptions)) == (1, 1, 1)


def test_a_provisional_track_counts_as_the_drone_s_own():
    foggy = log(things=[0.99], uncertainty=0.9)
    assert not fly(foggy, SETTINGS).wrong_tracks
    assert fly(foggy, load_settings(None, ["decision.answer_timeout_s=2"])).wrong_tracks


def test_the_operator_s_mistakes_lose_people_and_are_not_the_drone_s_wrong_tracks(monkeypatch):
    monkeypatch.setattr(operator, "WRONG_SHARE", 1)
    tally = fly(log(people=[0.99], things=[0.99]), SETTINGS, always_ask=True)
    assert (tally.found, tally.wrong_tracks) == (set(), set())


def test_the_gate_decides_what_counts_as_searched():
    hazy = log(uncertainty=0.6)
    assert searched_share(hazy, SETTINGS) == 0
    assert searched_share(hazy, load_settings(None, ["decision.uncertainty_threshold=0.7"])) == 1
