import pytest

from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.lab.tuning.results import Budget
from drone_autonomy.lab.tuning.search import Sweep
from drone_autonomy.lab.tuning.tune import halves
from test.lab.tuning.made import log

START = load_settings(
    None,
    [
        "decision.alert_threshold=0.35",
        "decision.detect_threshold=0.7",
        "decision.uncertainty_threshold=0.1",
    ],
)
LOOSE = Budget(wrong_tracks=1e4, false_interruptions=1e4, false_alerts=1e4, blind_searched=0.1)


def best(logs, **budget):
    return Sweep(logs, START, lambda: None).best(LOOSE.model_copy(update=budget))


def test_the_bar_for_acting_alone_rises_just_past_the_clutter():
    flights = [log("a", people=[0.88]), log("b", people=[0.88]), log("c", things=[0.82])]
    assert best(flights, wrong_tracks=1).detect_threshold == 0.85


def test_faint_people_lower_the_bar_for_alerts_as_far_as_the_budget_lets_it():
    flights = [log(f"{n}", people=[0.28, 0.22], things=[0.23]) for n in range(2)]
    assert best(flights).alert_threshold <= 0.2
    assert best(flights, false_alerts=1).alert_threshold == 0.25


@pytest.mark.parametrize(("blind_at", "chosen"), [(0.07, 0.05), (0.9, 0.1)])
def test_a_few_blind_flights_can_tighten_the_gate_but_not_loosen_it(blind_at, chosen):
    blind = [log(f"{n}", uncertainty=blind_at, blind=True) for n in range(2)]
    hazy = log(people=[0.99], uncertainty=0.15, clear=True)
    assert best([*blind, hazy]).uncertainty_threshold == chosen


def test_each_half_gets_whole_flights_of_every_sort():
    flights = [log(f"{n}", clear=bool(n % 2), seconds=1) for n in range(8)]
    first, second = halves(flights)
    assert {*first, *second} == set(flights)
    assert sum(each.clear for each in first) == sum(each.clear for each in second) == 2
