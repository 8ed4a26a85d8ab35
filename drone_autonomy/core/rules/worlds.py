"""Every way that the surroundings can be, as far as some conditions can tell them apart."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
    unknown,
)
from drone_autonomy.core.rules.machine import Situation
from drone_autonomy.core.rules.vocabulary import (
    CHOICES,
    LOST,
    QUANTITIES,
    STALE,
    UNKNOWABLE,
    UNRELIABLE,
)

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
        self._strides: dict[str, int] = {}
        run = 1
        for fact, values in self._values.items():
            for test in tests[fact]:
                passes = np.array([self._passes(test, value) for value in values]).repeat(run)
                bits = np.packbits(np.tile(passes, count // passes.size), bitorder="little")
                self._passing[test] = int.from_bytes(bits.tobytes(), "little")
            self._strides[fact] = run
            run *= len(values)
        self.possible = (1 << count) - 1
        for law in _LAWS:
            self.possible = law.within(self.possible, self._passing.__getitem__)

    def truth(self, fixed: Facts) -> Truth:
        """Evaluate tests in every world, given the facts that are the same in all of them."""
        return lambda test: -test.passes(fixed) if test.fact in fixed else self._passing[test]

    def only_while_unknown(self, worlds: int) -> Iterator[tuple[str, int]]:
        """Give each fact, with those of these worlds that would drop out if it became known.

        A fact that no rule asks to be unknown passes no comparison then, and so starts nothing.
        """
        for fact in (fact for fact in self._values if unknown(fact) in self._passing):
            stride, always = self._strides[fact], worlds
            for known in range(1, len(self._values[fact])):  # unknown is the last value
                always &= worlds << known * stride
            if found := worlds & self._passing[unknown(fact)] & ~always:
                yield fact, found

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
            bounds = {0.0, *(t.bound(self._thresholds) for t in tests if t != unknown(fact))}
            ends = sorted({*bounds, min(quantity.most, 2 * max(bounds) + 1)})
            between = [(low + high) / 2 for low, high in itertools.pairwise(ends)]
            values = [*between, *ends]
        values += [math.nan] * (fact in UNKNOWABLE)
        kept: dict[tuple[bool, ...], Any] = {}
        for value in values:
            kept.setdefault(tuple(self._passes(test, value) for test in tests), value)
        return list(kept.values())
