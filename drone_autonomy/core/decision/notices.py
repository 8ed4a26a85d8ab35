"""Alerts about the drone itself. Each is told once, and stays one alert until it is answered."""

from drone_autonomy.core.decision.alerts import Alerts
from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.rules.machine import Asked
from drone_autonomy.core.rules.rule_book import Rule
from drone_autonomy.core.types.decisions import Priority

QUIET_S = 3.0
"""A spell is over only after this long, so a flickering fault is one spell."""


class Notices:
    """Follows each rule about the drone through the spells in which it holds."""

    def __init__(self, alerts: Alerts) -> None:
        self._alerts = alerts
        self._targets = {
            candidate.rule: candidate
            for candidate in alerts.targets.values()
            if candidate.sighting is None
        }
        self._last_held_s: dict[str, float] = {}
        self._told: dict[str, frozenset[str]] = {}

    def hold(
        self, rule: Rule, reason: str, causes: frozenset[str], clock_s: float
    ) -> Target | None:
        """Note that a rule holds. Give its target if that opens a spell.

        The alert is revised when its `causes` change, and not for new figures.
        """
        is_news = rule.name not in self._last_held_s
        self._last_held_s[rule.name] = clock_s
        candidate = self._targets.get(rule.name)
        if is_news:
            if candidate is None or candidate.asked is not Asked.OPEN:
                candidate = self._targets[rule.name] = Target()
            if rule.priority:
                candidate.rule, candidate.priority, candidate.asked = (
                    rule.name,
                    rule.priority,
                    Asked.OPEN,
                )
            self._told[rule.name] = causes
            self._tell(candidate, reason, clock_s)
            return candidate
        is_due = (
            candidate and candidate.asked is Asked.OPEN and clock_s - candidate.asked_s >= QUIET_S
        )
        if candidate and is_due and causes != self._told[rule.name]:
            self._told[rule.name] = causes
            self._tell(candidate, reason, clock_s)
        return None

    def expire(self, clock_s: float) -> None:
        for name, held_s in list(self._last_held_s.items()):
            if clock_s - held_s > QUIET_S:
                del self._last_held_s[name]
                self._end(self._targets[name], clock_s)

    def forget(self, rule: Rule) -> None:
        self._last_held_s.pop(rule.name, None)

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
