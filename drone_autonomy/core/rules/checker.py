"""Explores every situation, event and threshold region that a rule file can reach.

The machine is followed for one candidate at a time. Whatever another candidate can do to the
drone is let happen at any moment, so the result holds for any number of them.
"""

import graphlib
import itertools
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from drone_autonomy.core.rules.conditions import Condition, Truth
from drone_autonomy.core.rules.examples import describe
from drone_autonomy.core.rules.invariants import (
    INVARIANTS,
    NOTHING_FOR_EVER,
    UNKNOWN_NEVER_RAISES,
    WAITS,
    Transition,
)
from drone_autonomy.core.rules.machine import (
    ANSWERS,
    CAUTIONS,
    STAGE_OF_OTHERS,
    Act,
    Asked,
    Event,
    Situation,
    Stage,
    advance,
    clash,
)
from drone_autonomy.core.rules.rule_book import Rule, RuleBook
from drone_autonomy.core.rules.vocabulary import OCCURS, UNKNOWABLE
from drone_autonomy.core.rules.worlds import Worlds
from drone_autonomy.core.types.decisions import Mode

NO_CONFLICT = "No two rules conflict"
ALL_CAN_FIRE = "Every rule can fire"
_PROMISES = dict.fromkeys(each.promise for each in INVARIANTS)
CLAIMS = (NO_CONFLICT, ALL_CAN_FIRE, *_PROMISES, UNKNOWN_NEVER_RAISES)

Matches = list[tuple[Rule, int]]
"""Rules, each with the worlds in which it fires."""


class Violation(NamedTuple):
    """A claim that does not hold, with a counter-example in plain words."""

    claim: str
    example: str


@dataclass(frozen=True)
class CheckResult:
    """The result of a check. With no findings, each of `CLAIMS` is proved."""

    findings: tuple[Violation, ...]
    situations: int
    cases: int
    """Situations, times their events, times the surroundings that the rules can tell apart."""
    moves: tuple[tuple[Mode, Mode, str], ...]
    """Each change of mode that can happen, with its rule."""


def check(book: RuleBook, thresholds: Mapping[str, float]) -> CheckResult:
    return _Exploration(book, thresholds).report()


class _Exploration:
    def __init__(self, book: RuleBook, thresholds: Mapping[str, float]) -> None:
        self._book = book
        self._thresholds = thresholds
        self._invariants = {e: [each for each in INVARIANTS if e in each.on] for e in Event}
        self._worlds = {event: Worlds(self._conditions(event), thresholds) for event in Event}
        self._trails: dict[Situation, tuple[str, ...]] = {}
        self._unexplored: deque[Situation] = deque()
        self._drones: dict[tuple[Mode, bool, bool], tuple[str, ...]] = {}
        self._bystanders: dict[tuple[Stage, bool, Asked], tuple[str, ...]] = {}
        self._findings: dict[object, Violation] = {}
        self._example_sizes: dict[object, int] = {}
        self._fired: set[Rule] = set()
        self._moves: dict[tuple[Mode, Mode, str], None] = {}
        self._waits: dict[Situation, dict[Situation, str]] = {}
        self._cases = 0

    def report(self) -> CheckResult:
        self._reach(Situation(), ())
        while self._unexplored:
            situation = self._unexplored.popleft()
            for event in Event:
                self._explore(situation, event)
        findings = (*self._findings.values(), *self._endless_waits(), *self._dead_rules())
        return CheckResult(findings, len(self._trails), self._cases, tuple(self._moves))

    def _conditions(self, event: Event) -> Iterator[Condition]:
        yield OCCURS[event]
        yield from (rule.condition for rule in self._book.on[event])
        yield from (invariant.given for invariant in self._invariants[event])

    def _reach(self, situation: Situation, trail: tuple[str, ...]) -> None:
        if situation in self._trails:
            return
        self._trails[situation] = trail
        self._unexplored.append(situation)
        # Any candidate but the target can be met with the drone in any state, and be passed over.
        mode, provisional, target_confirmed, stage, confirmed, alert = situation
        self._drones.setdefault((mode, provisional, target_confirmed), trail)
        stages: list[Stage] = [Stage.ASIDE if stage is Stage.TARGET else stage]
        if alert is Asked.OPEN and not confirmed:
            stages += STAGE_OF_OTHERS.values()
        for each in stages:
            self._bystanders.setdefault((each, confirmed, alert), trail)
        for drone, drone_trail in list(self._drones.items()):
            for bystander, own_trail in list(self._bystanders.items()):
                met = Situation(*drone, *bystander)
                if met not in self._trails:
                    self._trails[met] = own_trail + drone_trail
                    self._unexplored.append(met)

    def _explore(self, before: Situation, event: Event) -> None:
        worlds = self._worlds[event]
        truth = worlds.truth({**before._asdict(), "event": event})
        occurring = OCCURS[event].within(worlds.possible, truth)
        if not occurring:
            return
        self._cases += occurring.bit_count()
        matches = list(self._book.match(event, occurring, truth))
        self._fired.update(rule for rule, _ in matches)
        steps = {
            Transition(before, event, acts, advance(before, event, sorted(acts))): where
            for acts, where in _partition(occurring, matches).items()
        }
        self._check_unknowns(steps, worlds)
        for step, where in steps.items():
            if pair := clash(step.acts):
                rules = _firing_in(_first(where), matches)
                rivals = [next(rule for rule in rules if act in rule.acts) for act in pair]
                says = (f"{r.name} says '{a.value}'" for r, a in zip(rivals, pair, strict=True))
                self._find(frozenset(rivals), NO_CONFLICT, step, where, ", but ".join(says))
            elif self._sound_part(step, where, matches, truth):
                self._follow(step, _firing_in(where, matches))

    def _check_unknowns(self, steps: Mapping[Transition, int], worlds: Worlds) -> None:
        """Find a track that starts, or a caution that lifts, only because something is unknown."""
        tracking = [step for step in steps if step.starts_track and not step.after.confirmed]
        careless = [step for step in steps if step.acts.isdisjoint(CAUTIONS)]
        for bold, does in ((tracking, "starts a track"), (careless, "takes no caution")):
            for fact, where in worlds.only_while_unknown(sum(steps[step] for step in bold)):
                step = next(step for step in bold if steps[step] & where)
                says = f"the drone {does}, though it might not if it knew {UNKNOWABLE[fact]}"
                self._find((fact, does), UNKNOWN_NEVER_RAISES, step, where & steps[step], says)

    def _sound_part(self, step: Transition, where: int, matches: Matches, truth: Truth) -> int:
        """Hold a step to the invariants, and give the worlds in which it keeps them all."""
        sound = where
        for invariant in self._invariants[step.event]:
            if invariant.breach(step) and (broken := invariant.given.within(where, truth)):
                rules = _firing_in(_first(broken), matches)
                says = " and ".join(f"{r.name} says '{', '.join(r.acts)}'" for r in rules)
                key = invariant.promise, step.event, tuple(rules)
                self._find(key, invariant.promise, step, broken, says or "no rule handles this")
                sound &= ~broken
        return sound

    def _follow(self, step: Transition, rules: list[Rule]) -> None:
        before, event, _, after = step
        names = [rule.name for rule in rules if advance(before, event, rule.acts) != before]
        self._reach(after, (*self._trails[before], *names[:1]))
        for rule in rules:
            if before.mode is not after.mode is advance(before, event, rule.acts).mode:
                self._moves[before.mode, after.mode, rule.name] = None
        # `max_unconfirmed_s` ends any round of waits for an unconfirmed target, but no other.
        is_wait = before.mode in WAITS and after.mode in WAITS and before.mode is not after.mode
        if is_wait and before.confirmed and step.keeps_target and event not in ANSWERS:
            self._waits.setdefault(after, {})[before] = ", ".join(names)

    def _find(self, key: object, claim: str, step: Transition, where: int, outcome: str) -> None:
        """Keep the plainest counter-example of each fault."""
        facts = self._worlds[step.event].example(_first(where))
        size = sum(value is True for value in facts.values())
        if size < self._example_sizes.get(key, size + 1):
            self._example_sizes[key] = size
            scene = describe(step.before, step.event, facts, self._thresholds)
            trail = ", then ".join(self._trails[step.before])
            reached = f" It gets there by {trail}." if trail else ""
            self._findings[key] = Violation(claim, f"{scene}: {outcome}.{reached}")

    def _endless_waits(self) -> Iterator[Violation]:
        try:
            graphlib.TopologicalSorter(self._waits).prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1]
            names = (self._waits[late][early] for early, late in itertools.pairwise(cycle))
            round_ = ", then ".join(names)
            yield Violation(NOTHING_FOR_EVER, f"With a confirmed target, {round_} repeat for ever.")

    def _dead_rules(self) -> Iterator[Violation]:
        for rule in self._book.rules:
            if rule not in self._fired:
                why = "its conditions hold together in no situation that the drone can reach"
                yield Violation(ALL_CAN_FIRE, f"{rule.name} (line {rule.line}) never fires: {why}.")


def _first(worlds: int) -> int:
    return worlds & -worlds


def _firing_in(worlds: int, matches: Matches) -> list[Rule]:
    return [rule for rule, matched in matches if matched & worlds]


def _partition(worlds: int, matches: Matches) -> dict[frozenset[Act], int]:
    """Split worlds by what the drone is told to do in them."""
    parts: dict[frozenset[Act], int] = {frozenset(): worlds}
    for rule, matched in matches:
        split: dict[frozenset[Act], int] = {}
        for acts, where in parts.items():
            inside = where & matched
            for key, part in ((acts, where ^ inside), (acts.union(rule.acts), inside)):
                if part:
                    split[key] = split.get(key, 0) | part
        parts = split
    return parts
