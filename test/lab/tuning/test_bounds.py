import math

import numpy as np
import pytest

from drone_autonomy.lab.tuning.bounds import Sample


def test_no_event_in_many_flights_gives_the_rule_of_three():
    assert Sample.of([(0, 0.01)] * 300).estimate.high == pytest.approx(1, rel=0.01)


def test_events_that_share_one_flight_say_less_than_the_same_number_spread_out():
    spread = Sample.of([(1, 1)] * 20).estimate
    clumped = Sample.of([(20, 1)] + [(0, 1)] * 19).estimate
    assert spread.value == clumped.value == 1
    assert clumped.high > 3 * spread.high


def test_one_flight_bounds_nothing_however_long_it_is():
    assert Sample.of([(0, 1000)]).estimate.high == math.inf
    assert Sample.of([(50, 50), (0, 0)], is_share=True).estimate.low == 0


@pytest.mark.parametrize("is_share", [False, True])
def test_the_bounds_hold_when_flights_differ(is_share):
    rng, truth, held = np.random.default_rng(0), 0.2, []
    for _ in range(400):
        luck = rng.beta(0.5, 2, 30)
        counts = rng.binomial(10, luck) if is_share else rng.poisson(10 * luck)
        figure = Sample.of([(count, 10) for count in counts], is_share=is_share).estimate
        held.append((figure.low <= truth, truth <= figure.high))
    assert min(np.mean(held, axis=0)) > 0.92


def test_flying_as_much_more_as_it_asks_proves_the_budget():
    flights = [(1, 0.5), (0, 0.5)] * 5
    growth = Sample.of(flights).growth_to_prove(1.3)
    assert Sample.of(flights * math.ceil(growth)).estimate.high <= 1.3
    assert Sample.of(flights * math.floor(growth * 0.8)).estimate.high > 1.3
