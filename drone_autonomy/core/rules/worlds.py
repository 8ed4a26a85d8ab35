"""Every way that the surroundings can be, as far as some conditions can tell them apart."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.rules.conditions import (
    Condition,
    Facts,
    Not,
    Test,
    Truth,
    any_of,
    tests_in,
)
from drone_autonomy.core.rules.machine import Situation
from drone_autonomy.core.rules.vocabulary import CHOICES, LOST, QUANTITIES, STALE, UNRELIABLE

MAX_WORLDS = 1 << 24

_LAWS = (any_of(Not(STALE), UNRELIABLE), any_of(Not(STALE), LOST))
"""What `InputState` and `VisibleTargets` guarantee. Every other mix of facts is explored."""
_QUANTITIES = {quantity.fact: quantity for quantity in QUANTITIES.values()}


class Worlds:
    """The product of each fact's values, with one bit a world."""

    def __init__(self, conditions: Iterable[Condition], thresholds: Mapping[str, float]) -> None:
        self._thresholds = thresholds
        tests: dict[str, list[Test]] = {}
        for test in dict.fromkeys(t for c in (*conditions, *_LAWS) for t in tests_in(c)):
            if test.fact not in (*Situation._fields, "event"):
                tests.setdefault(test.fact, []).append(test)
        self._values = {fact: self._telling_values(fact, tests[fact]) for fact in tests}
        count = math.prod(map(len, self._values.values()))
        if count > MAX_WORLDS:
            raise InputError(
                f"the rules of one event tell {count} cases apart, and at most {MAX_WORLDS} "
                "can be checked: use fewer different numbers"
            )
        self._passing: dict[Test, int] = {}
        run = 1
        for fact, values in self._values.items():
            for test in tests[fact]:
                passes = np.array([self._passes(test, value) for value in values]).repeat(run)
                bits = np.packbits(np.tile(passes, count // passes.size), bitorder="little")
                self._passing[test] = int.from_bytes(bits.tobytes(), "little")
            run *= len(values)
        self.possible = (1 << count) - 1
        for law in _LAWS:
            self.possible = law.within(self.possible, self._passing.__getitem__)

    def truth(self, fixed: Facts) -> Truth:
        """Evaluate tests in every world, given the facts that are the same in all of them."""
        return lambda test: -test.passes(fixed) if test.fact in fixed else self._passing[test]

    def example(self, world: int) -> dict[str, Any]:
        """Give the facts of one world."""
        index, facts = world.bit_length() - 1, {}
        for fact, values in self._values.items():
            index, place = divmod(index, len(values))
            facts[fact] = values[place]
        return facts

    def _passes(self, test: Test, value: Any) -> bool:
        return test.passes({**self._thresholds, test.fact: value})

    def _telling_values(self, fact: str, tests: Sequence[Test]) -> list[Any]:
        """Try each bound, a value between each two, and both ends; keep one for each outcome."""
        values: list[Any] = list(CHOICES.get(fact, (False, True)))
        if quantity := _QUANTITIES.get(fact):
            bounds = {test.bound(self._thresholds) for test in tests}
            ends = sorted({0.0, *bounds, min(quantity.most, 2 * max(bounds) + 1)})
            between = [(low + high) / 2 for low, high in itertools.pairwise(ends)]
            values = [*between, *ends, *[math.nan] * quantity.may_be_unknown]
        kept: dict[tuple[bool, ...], Any] = {}
        for value in values:
            kept.setdefault(tuple(self._passes(test, value) for test in tests), value)
        return list(kept.values())
