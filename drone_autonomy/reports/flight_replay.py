"""A flight recording run through the rules again."""

import json
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import unflatten
from drone_autonomy.core.types.decisions import Answer, Decision, Tick
from drone_autonomy.io.messages.records import DecisionInput, DecisionStart
from drone_autonomy.io.recording import Item
from drone_autonomy.reports.answers import ScriptedAnswer
from drone_autonomy.reports.players import Player
from drone_autonomy.reports.step import Step


class FlightPlayer(Player):
    """Gives the rules what they were given in flight, and checks that they decide the same.

    The flight's own settings and rules hold, but for the settings that `changes` names.
    """

    def __init__(
        self, start: DecisionStart, changes: Settings, answers: Sequence[ScriptedAnswer] | None
    ) -> None:
        settings = _flown_settings(start, changes)
        rules = None if "rules" in changes.decision.model_fields_set else start.rules
        decider = Decider(settings.decision, start.flight, start.alerts, rules)
        super().__init__(settings, decider, answers)
        self._answers_replaced = answers is not None
        self._flown: list[Decision] = []
        self._replayed: list[Decision] = []

    def play(self, item: Item) -> Iterator[Step]:
        if isinstance(item, Decision):
            self._flown.append(item)
        elif isinstance(item, DecisionInput):
            replaced = self._answers_replaced and isinstance(item.input, Answer)
            for step in self._give(item.stamp_s, Tick() if replaced else item.input):
                self._replayed += step.outcome.decisions
                yield step

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"same_decisions_as_flight": self._first_difference() is None}

    def warnings(self) -> list[str]:
        difference = self._first_difference()
        return super().warnings() + ([difference] if difference else [])

    def _first_difference(self) -> str | None:
        for flown, replayed in zip_longest(self._flown, self._replayed):
            if not (flown and replayed and _gist(flown) == _gist(replayed)):
                return (
                    f"the replay decides otherwise than the flight, from stamp "
                    f"{(flown or replayed).stamp_s:.2f}: {replayed.rule if replayed else 'nothing'}"
                    f" where the flight recorded {flown.rule if flown else 'nothing'}"
                )
        return None


def _gist(decision: Decision) -> tuple[object, ...]:
    stamp_ms = round(decision.stamp_s * 1000)
    return stamp_ms, decision.rule, decision.mode, decision.priority, decision.sighting


def _flown_settings(start: DecisionStart, changes: Settings) -> Settings:
    """Take the two sections that a replay of results reads, less what this release has dropped."""
    values: dict[str, Any] = {}
    try:
        flown = json.loads(start.settings_json)
        for name in ("decision", "geo"):
            section = getattr(changes, name)
            known = type(section).model_fields
            merged = flown.get(name, {}) | section.model_dump(exclude_unset=True)
            values |= {f"{name}.{key}": value for key, value in merged.items() if key in known}
    except (ValueError, AttributeError, TypeError) as error:
        raise InputError("the settings in the flight recording are damaged") from error
    return unflatten(values)
