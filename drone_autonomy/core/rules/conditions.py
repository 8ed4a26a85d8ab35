"""Conditions over named facts, and the one way to evaluate them.

A set of worlds is an integer with one bit a world. In flight there is one world, so the integer is
a truth value. The checker passes every world at once through the same code.
"""

import math
import operator
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

Facts = Mapping[str, Any]
Truth = Callable[["Test"], int]
"""Gives the worlds in which a test passes."""

_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "unknown": lambda value, _: is_unknown(value),
}


@dataclass(frozen=True)
class Test:
    """Compares one fact with a value. A fact that is unknown is NaN, and equals nothing."""

    fact: str
    value: Any = True
    relation: str = "=="
    threshold: str = ""
    """Names a second fact, to compare with in place of `value`."""

    def bound(self, facts: Facts) -> Any:
        return facts[self.threshold] if self.threshold else self.value

    def passes(self, facts: Facts) -> bool:
        return _RELATIONS[self.relation](facts[self.fact], self.bound(facts))

    def within(self, worlds: int, truth: Truth) -> int:
        return worlds & truth(self)


@dataclass(frozen=True)
class Not:
    """Holds where its part does not."""

    part: "Condition"

    def within(self, worlds: int, truth: Truth) -> int:
        return worlds ^ self.part.within(worlds, truth)


@dataclass(frozen=True)
class AllOf:
    """Holds where every part does. With no parts it always holds."""

    parts: tuple["Condition", ...]

    def within(self, worlds: int, truth: Truth) -> int:
        for part in self.parts:
            worlds = part.within(worlds, truth)
            if not worlds:
                break
        return worlds


@dataclass(frozen=True)
class AnyOf:
    """Holds where some part does."""

    parts: tuple["Condition", ...]

    def within(self, worlds: int, truth: Truth) -> int:
        found = 0
        for part in self.parts:
            found |= part.within(worlds, truth)
        return found


Condition = Test | Not | AllOf | AnyOf


def all_of(*parts: Condition) -> AllOf:
    return AllOf(parts)


def any_of(*parts: Condition) -> AnyOf:
    return AnyOf(parts)


def unknown(fact: str) -> Test:
    return Test(fact, relation="unknown")


def is_unknown(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def assuming(condition: Condition, facts: Collection[str], *, met: bool) -> Condition:
    """Take each comparison of these facts, or its negative, as `met` or not while it is unknown."""
    if isinstance(condition, Test):
        passes = met and condition.fact in facts and condition.relation != "unknown"
        return any_of(condition, unknown(condition.fact)) if passes else condition
    if isinstance(condition, Not):
        return Not(assuming(condition.part, facts, met=not met))
    return type(condition)(tuple(assuming(part, facts, met=met) for part in condition.parts))


def holds(condition: Condition, facts: Facts) -> bool:
    """Evaluate a condition in one world."""
    return bool(condition.within(1, lambda test: test.passes(facts)))


def case_of(conditions: Iterable[Condition]) -> Callable[[Facts], Hashable]:
    """Give a key that two worlds share only if none of these conditions can tell them apart."""
    tests = dict.fromkeys(test for each in conditions for test in tests_in(each))
    named = dict.fromkeys(test.fact for test in tests if test.relation == "==")
    compared = [test for test in tests if test.relation != "=="]
    values = operator.itemgetter(*named) if named else lambda _: ()
    return lambda facts: (values(facts), *[test.passes(facts) for test in compared])


def tests_in(condition: Condition) -> Iterator[Test]:
    if isinstance(condition, Test):
        yield condition
    elif isinstance(condition, Not):
        yield from tests_in(condition.part)
    else:
        for part in condition.parts:
            yield from tests_in(part)


def as_text(value: object) -> str:
    """Give a fact's value as decisions and counter-examples show it."""
    if isinstance(value, Enum):
        return str(value.value)
    if isinstance(value, float):
        return "unknown" if math.isnan(value) else f"{value:.4g}"
    return str(value).lower()
