"""A flight recording run through the rules again."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.reliability.gate import Gate
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten, unflatten
from drone_autonomy.core.types.decisions import Answer, Decision, Input, Tick
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.core.types.reliability import Reliability
from drone_autonomy.io.messages.records import DecisionInput, DecisionStart
from drone_autonomy.io.recording import Item
from drone_autonomy.reports.answers import ScriptedAnswer
from drone_autonomy.reports.players import Player
from drone_autonomy.reports.step import Step

_PERCEPTION = ("detector.", "tracking.", "reliability.", "geo.", "camera.", "second_camera.")
"""What these settings did is fixed in the recording, but for those below."""
_GATE = (
    *("decision.uncertainty_threshold", "decision.covariate_coverage"),
    *("decision.min_expected_recall", "reliability.caution_share", "reliability.band_width"),
    *("reliability.distrust_after_s", "reliability.trust_after_s"),
)
_HARMLESS = (
    *("detector.threads", "detector.provider", "detector.engine_cache"),
    *("geo.terrain", "geo.takeoff", "geo.map_cell_m", "geo.searched_probability"),
)
"""They change only the speed, or the map, which is made anew."""


class FlightPlayer(Player):
    """Gives the rules what they were given in flight, and checks that they decide the same.

    The flight's own settings and rules hold, but for the settings that `changes` names.
    """

    def __init__(
        self, start: DecisionStart, changes: Settings, answers: Sequence[ScriptedAnswer] | None
    ) -> None:
        flown = _flown_values(start)
        changed = _changes(changes, flown)
        settings = unflatten(flown | changed)
        rules = None if "rules" in changes.decision.model_fields_set else start.rules
        cameras = [flown["second_camera.name"]] if flown["second_camera.enabled"] else []
        decider = Decider(
            settings.decision,
            start.flight,
            start.alerts,
            rules,
            orders=start.orders,
            cameras=cameras,
        )
        super().__init__(settings, decider, answers)
        self._gates: dict[tuple[str, int], Gate] | None = {} if changed.keys() & _GATE else None
        self._answers_replaced = answers is not None
        self._flown: list[Decision] = []
        self._replayed: list[Decision] = []

    def play(self, item: Item) -> Iterator[Step]:
        if isinstance(item, Decision):
            self._flown.append(item)
        elif isinstance(item, DecisionInput):
            for step in self._give(item.stamp_s, self._as_asked(item.input)):
                self._replayed += step.outcome.decisions
                yield step

    def finish(self) -> Iterator[Step]:
        outcome = self._decider.finish()
        if outcome.alerts:
            yield Step(outcome.state.stamp_s, Tick(), outcome)

    def facts(self) -> dict[str, Any]:
        return super().facts() | {"same_decisions_as_flight": self._first_difference() is None}

    def warnings(self) -> list[str]:
        difference = self._first_difference()
        return super().warnings() + ([difference] if difference else [])

    def _as_asked(self, given: Input) -> Input:
        if isinstance(given, Answer) and self._answers_replaced:
            return Tick()
        if isinstance(given, Observation) and self._gates is not None:
            key = given.camera_name, given.run
            gate = self._gates.get(key) or self._gates.setdefault(key, Gate(self.settings))
            return replace(given, reliability=regated(gate, given))
        return given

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


def regated(gate: Gate, seen: Observation) -> Reliability:
    """Hold a frame's stored figures to other thresholds."""
    was = seen.reliability
    if not was.covariates:  # only a frame with a fault has none
        gate.fail(seen.stamp_s)
        return was
    doubts = gate.judge(seen.stamp_s, was.uncertainty, was.coverage, was.expected_recall)
    return replace(was, level=doubts.level, loss_of_reliability=doubts.loss_of_reliability)


def _flown_values(start: DecisionStart) -> dict[str, Any]:
    """Give the flight's settings by their dotted names, as far as this release has them."""
    values = flatten(Settings())
    try:
        for section, own in json.loads(start.settings_json).items():
            named = {f"{section}.{key}": value for key, value in own.items()}
            values.update((name, named[name]) for name in named.keys() & values.keys())
    except (ValueError, AttributeError, TypeError) as error:
        raise InputError("the settings in the flight recording are damaged") from error
    return values | {"geo.terrain": ""}  # that file is on the aircraft


def _changes(asked: Settings, flown: dict[str, Any]) -> dict[str, Any]:
    """Give what was asked for and differs, and refuse what only the pictures could answer."""
    given = {
        f"{section}.{key}"
        for section, own in asked.model_dump(exclude_unset=True).items()
        for key in own
    }
    changes = {k: v for k, v in flatten(asked).items() if k in given and v != flown[k]}
    for name, value in changes.items():
        is_lower = name == "decision.alert_threshold" and value < flown[name]
        if is_lower or (name.startswith(_PERCEPTION) and name not in (*_GATE, *_HARMLESS)):
            raise InputError(
                f"a flight recording holds what perception found with {name}={flown[name]!r}, so "
                f"it cannot show {value!r}: to search its kept frames again, "
                "add --topic image/compressed"
            )
    return changes
