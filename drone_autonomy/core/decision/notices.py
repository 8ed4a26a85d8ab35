"""Alerts about the drone itself. Each is told once, and stays one alert until it is answered."""

from drone_autonomy.core.decision.alerts import Alerts
from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.decision.wording import Notice
from drone_autonomy.core.rules.machine import Asked
from drone_autonomy.core.rules.rule_book import Rule
from drone_autonomy.core.types.decisions import Priority

QUIET_S = 3.0
"""An episode ends only after this long, so a flickering fault is one episode."""

_Key = tuple[str, str]
"""A rule, and the one camera for which it holds, if not for all."""


class Notices:
    """Follows each rule about the drone through the episodes in which it holds."""

    def __init__(self, alerts: Alerts) -> None:
        self._alerts = alerts
        self._targets = {
            (each.rule, each.camera_name): each for each in alerts.targets if each.sighting is None
        }
        self._last_held_s: dict[_Key, float] = {}
        self._told: dict[_Key, frozenset[str]] = {}

    def hold(self, rule: Rule, notice: Notice, clock_s: float) -> Target | None:
        """Note that a rule holds. Give its target if that opens an episode.

        The alert is revised when its causes change, and not for new figures.
        """
        key = rule.name, notice.camera
        is_news = key not in self._last_held_s
        self._last_held_s[key] = clock_s
        about = self._targets.get(key)
        if about is None or (is_news and about.asked is not Asked.OPEN):
            about = self._targets[key] = Target(camera_name=notice.camera)
        if is_news and rule.priority:
            about.rule, about.priority, about.asked = rule.name, rule.priority, Asked.OPEN
        is_due = about.asked is Asked.OPEN and clock_s - about.asked_s >= QUIET_S
        if is_news or (is_due and notice.causes != self._told[key]):
            self._told[key] = notice.causes
            self._tell(about, notice.reason, clock_s)
        return about if is_news else None

    def expire(self, clock_s: float) -> None:
        for key, held_s in list(self._last_held_s.items()):
            if clock_s - held_s > QUIET_S:
                del self._last_held_s[key]
                self._end(self._targets[key], clock_s)

    def forget(self, rule: Rule) -> None:
        self._last_held_s.pop((rule.name, ""), None)

    def clear(self) -> None:
        self._last_held_s.clear()

    def _end(self, candidate: Target, clock_s: float) -> None:
        if candidate.asked is Asked.OPEN:
            if candidate.priority is Priority.HIGH:
                candidate.priority = Priority.NOTICE
            self._tell(candidate, f"Now over: {candidate.reason}", clock_s)

    def _tell(self, candidate: Target, reason: str, clock_s: float) -> None:
        candidate.reason, candidate.asked_s = reason, clock_s
        self._alerts.note(candidate)
