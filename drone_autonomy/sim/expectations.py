"""Score a flight against its scenario. This is the only use of the simulator's truth."""

import math
from collections.abc import Iterator

from drone_autonomy.geo import earth
from drone_autonomy.sim.logbook import Logbook
from drone_autonomy.sim.river import place_of
from drone_autonomy.sim.scenario import Following, Scenario
from drone_autonomy.sim.world import ORIGIN
from drone_autonomy.values.decisions import Action


def failures(scenario: Scenario, logbook: Logbook) -> Iterator[str]:
    """Yield, in plain words, each way in which the flight was not as expected."""
    expected, fired = scenario.expect, [decision.rule for decision in logbook.decisions]
    remaining = iter(fired)
    if missed := next((rule for rule in expected.rules if rule not in remaining), None):
        yield f"{missed} did not fire in its turn; these did: {', '.join(fired) or 'none'}"
    yield from (f"{rule} fired" for rule in expected.never if rule in fired)
    mode = logbook.states[-1].mode
    if expected.final_mode not in (None, mode):
        yield f"the flight ended in the mode {mode.value}"
    alerts = len({alert.id for alert in logbook.alerts if alert.sighting is not None})
    if expected.most_sighting_alerts is not None and alerts > expected.most_sighting_alerts:
        yield f"{alerts} sightings had an alert"
    if follows := expected.follows:
        held_s, error_m = longest_track(scenario, follows, logbook)
        if held_s < follows.for_s:
            yield f"{follows.figure} was followed for only {held_s:.1f} s, within {error_m:.1f} m"


def longest_track(scenario: Scenario, follows: Following, logbook: Logbook) -> tuple[float, float]:
    """Return how long the figure was tracked closely enough, and the worst error in that time."""
    figure = scenario.figures[follows.figure]
    best, since_s, worst_m = (0.0, 0.0), None, 0.0
    for command in logbook.commands:
        error_m = math.inf
        if command.action is Action.TRACK and command.place:
            truth_m = place_of(figure, command.frame_stamp_s or command.stamp_s)
            error_m = math.dist(earth.offset_m(ORIGIN, command.place.position), truth_m)
        if error_m > follows.within_m:
            since_s, worst_m = None, 0.0
            continue
        since_s, worst_m = since_s or command.stamp_s, max(worst_m, error_m)
        best = max(best, (command.stamp_s - since_s, worst_m))
    return best
