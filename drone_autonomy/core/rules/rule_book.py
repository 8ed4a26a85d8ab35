"""A parsed rule file, and the choice of the rules that fire."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

from drone_autonomy.core.rules.conditions import Condition, Facts, Truth, case_of, tests_in
from drone_autonomy.core.rules.machine import PRIORITIES, Act, Event
from drone_autonomy.core.rules.vocabulary import THRESHOLDS
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Priority


@dataclass(frozen=True, eq=False)
class Rule:
    """One sentence of the file."""

    name: str
    line: int
    sentence: str
    events: frozenset[Event]
    condition: Condition
    acts: tuple[Act, ...]
    message: str = ""
    """The rule's own words for the operator."""

    @cached_property
    def priority(self) -> Priority | None:
        """The priority of the alert that it raises."""
        return next((PRIORITIES[act] for act in reversed(PRIORITIES) if act in self.acts), None)

    @cached_property
    def reads(self) -> tuple[str, ...]:
        """The facts that it rests on."""
        names = (name for test in tests_in(self.condition) for name in (test.fact, test.threshold))
        return tuple(dict.fromkeys(name for name in names if name and name != "event"))


class RuleBook:
    """Every rule of one file. Their order means nothing."""

    def __init__(self, text: str, rules: tuple[Rule, ...]) -> None:
        self.text = text
        self.rules = rules
        self.on = {event: [rule for rule in rules if event in rule.events] for event in Event}
        self._cases = {event: case_of(rule.condition for rule in self.on[event]) for event in Event}
        self._fired: dict[tuple[Event, Hashable], list[Rule]] = {}

    def match(self, event: Event, worlds: int, truth: Truth) -> Iterator[tuple[Rule, int]]:
        """Give each rule that fires on an event, with the worlds in which it does."""
        for rule in self.on[event]:
            if where := rule.condition.within(worlds, truth):
                yield rule, where

    def fired(self, facts: Facts, event: Event | None = None) -> list[Rule]:
        """Give the rules that fire in one world, on its own event or on another."""
        event = event or facts["event"]
        if (key := (event, self._cases[event](facts))) not in self._fired:
            matches = self.match(event, 1, lambda test: test.passes(facts))
            self._fired[key] = [rule for rule, _ in matches]
        return list(self._fired[key])


def thresholds_of(settings: DecisionSettings, detect: float | None = None) -> dict[str, float]:
    """Give the thresholds in force, where `detect` is the operator's own `detect_threshold`."""
    values = {name: getattr(settings, name) for name in THRESHOLDS}
    if detect is not None:
        values["detect_threshold"] = detect
    values["provisional_threshold"] = max(
        settings.provisional_threshold, values["detect_threshold"]
    )
    return values
