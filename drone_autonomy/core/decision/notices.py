"""Alerts about the drone itself. Each is told once, and stays one alert until it is answered."""

import re

from drone_autonomy.core.decision.alerts import Alerts
from drone_autonomy.core.decision.target import Case
from drone_autonomy.core.rules.machine import Asked
from drone_autonomy.core.rules.rule_book import Rule
from drone_autonomy.core.types.decisions import Priority

QUIET_S = 3.0
"""A spell is over only after this long, so a flickering fault is one spell."""


class Notices:
    """Follows each rule about the drone through the spells in which it holds."""

    def __init__(self, alerts: Alerts) -> None:
        self._alerts = alerts
        self._cases = {case.rule: case for case in alerts.cases.values() if case.sighting is None}
        self._last_held_s: dict[str, float] = {}

    def hold(self, rule: Rule, reason: str, clock_s: float) -> Case | None:
        """Note that a rule holds. Give its case if that opens a spell."""
        is_news = rule.name not in self._last_held_s
        self._last_held_s[rule.name] = clock_s
        case = self._cases.get(rule.name)
        if is_news:
            if case is None or case.asked is not Asked.OPEN:
                case = self._cases[rule.name] = Case()
            if rule.priority:
                case.rule, case.priority, case.asked = rule.name, rule.priority, Asked.OPEN
            self._tell(case, reason, clock_s)
            return case
        is_due = case and case.asked is Asked.OPEN and clock_s - case.asked_s >= QUIET_S
        if case and is_due and _without_figures(reason) != _without_figures(case.reason):
            self._tell(case, reason, clock_s)
        return None

    def expire(self, clock_s: float) -> None:
        for name, held_s in list(self._last_held_s.items()):
            if clock_s - held_s > QUIET_S:
                del self._last_held_s[name]
                self._end(self._cases[name], clock_s)

    def forget(self, rule: Rule) -> None:
        self._last_held_s.pop(rule.name, None)

    def clear(self) -> None:
        self._last_held_s.clear()

    def _end(self, case: Case, clock_s: float) -> None:
        if case.asked is Asked.OPEN:
            if case.priority is Priority.HIGH:
                case.priority = Priority.NOTICE
            self._tell(case, f"Now over: {case.reason}", clock_s)

    def _tell(self, case: Case, reason: str, clock_s: float) -> None:
        case.reason, case.asked_s = reason, clock_s
        self._alerts.note(case)


def _without_figures(reason: str) -> list[str]:
    return sorted(re.findall(r"[^\W\d]+", reason))
