"""Score a flight against its scenario. This is the only use of the simulator's truth."""

import math
from collections.abc import Iterator
from itertools import combinations

from drone_autonomy.core.geo import earth
from drone_autonomy.core.geo.rotation import to_compass
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.decisions import Action, Alert
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.search_map.grid import SearchMap
from drone_autonomy.sim.flight_log import FlightLog
from drone_autonomy.sim.river import place_of
from drone_autonomy.sim.scenario import Expected, Following, Scenario, ScenarioFigure
from drone_autonomy.sim.world import ORIGIN

DEFAULT_GEO = GeoSettings()


def failures(
    scenario: Scenario, flight_log: FlightLog, geo: GeoSettings = DEFAULT_GEO
) -> Iterator[str]:
    """Yield, in plain words, each way in which the flight was not as expected."""
    expected = scenario.expect
    yield from _decision_failures(expected, flight_log)
    yield from _alert_failures(scenario, flight_log)
    yield from _map_failures(expected, flight_log, geo)
    if follows := expected.follows:
        held_s, _ = longest_track(scenario, follows, flight_log)
        if held_s < follows.for_s:
            yield f"{follows.figure} was within {follows.within_m:g} m for only {held_s:.1f} s"


def _decision_failures(expected: Expected, flight_log: FlightLog) -> Iterator[str]:
    fired = [decision.rule.upper() for decision in flight_log.decisions]
    remaining = iter(fired)
    if missed := next((rule for rule in expected.rules if rule not in remaining), None):
        yield f"{missed} did not fire in its turn; these did: {', '.join(fired) or 'none'}"
    yield from (f"{rule} fired" for rule in expected.never if rule in fired)
    if expected.final_mode not in (None, mode := flight_log.states[-1].mode):
        yield f"the flight ended in the mode {mode.value}"
    if expected.holds and (action := flight_log.commands[-1].action) is not Action.HOLD:
        yield f"the last flight command was to {action.value}"


def _alert_failures(scenario: Scenario, flight_log: FlightLog) -> Iterator[str]:
    expected = scenario.expect
    latest = {alert.id: alert for alert in flight_log.alerts if alert.sighting is not None}.values()
    for name, count in expected.alerts_about.items():
        if (found := sum(_is_about(alert, scenario.figures[name]) for alert in latest)) != count:
            yield f"{found} alerts were about {name}"
    if (still_open := sum(alert.open for alert in latest)) < expected.open_alerts:
        yield f"only {still_open} sightings had an open alert at the end"
    for words in expected.told:
        if not any(words.lower() in alert.reason.lower() for alert in flight_log.alerts):
            yield f"no alert said '{words}'"
    if (
        expected.new_view_deg
        and (apart_deg := _widest_views_deg(flight_log)) < expected.new_view_deg
    ):
        yield f"no alert had pictures from more than {apart_deg:.0f} degrees apart"


def _is_about(alert: Alert, figure: ScenarioFigure) -> bool:
    if alert.place is None:
        return False
    placed_m = earth.offset_m(ORIGIN, alert.place.position)
    return math.dist(placed_m, place_of(figure, alert.updated_s)) <= alert.place.error_m


def _widest_views_deg(flight_log: FlightLog) -> float:
    headings_rad = {
        round(seen.stamp_s, 3): to_compass(seen.pose.camera_enu)[0]
        for seen in flight_log.observations
        if seen.pose.camera_enu
    }
    widest_rad = 0.0
    for alert in flight_log.alerts:
        views = (headings_rad.get(round(picture.stamp_s, 3)) for picture in alert.pictures)
        for one, other in combinations((view for view in views if view is not None), 2):
            widest_rad = max(widest_rad, abs(math.remainder(one - other, math.tau)))
    return math.degrees(widest_rad)


def _map_failures(expected: Expected, flight_log: FlightLog, geo: GeoSettings) -> Iterator[str]:
    search_map = SearchMap(geo)
    for observation in flight_log.observations:
        search_map.add(Look.of(observation))
    for spot in expected.searched_m + expected.unsearched_m:
        chance = search_map.probability_at(earth.moved(ORIGIN, *spot))
        if (chance >= geo.searched_probability) != (spot in expected.searched_m):
            yield f"the search map gives {chance:.2f} at {spot[0]:g} m east, {spot[1]:g} m north"


def longest_track(
    scenario: Scenario, follows: Following, flight_log: FlightLog
) -> tuple[float, float]:
    """Return how long the figure was tracked closely enough, and the worst error in that time."""
    figure = scenario.figures[follows.figure]
    best, since_s, worst_m = (0.0, 0.0), None, 0.0
    for command in flight_log.commands:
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
