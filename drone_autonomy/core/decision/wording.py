"""A decision in the operator's words, made from the rule and the facts that it saw."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.rules.conditions import Facts, Test, as_text, holds, tests_in
from drone_autonomy.core.rules.machine import ANSWERS, Act, Event
from drone_autonomy.core.rules.rule_book import Rule
from drone_autonomy.core.rules.vocabulary import QUANTITIES, RELATIONS, STATES, Recency
from drone_autonomy.core.types.decisions import Answer, Decision, Mode, Reading
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.geometry import Place

_HEADLINES = {
    Event.TAKEOVER: "the pilot or a failsafe has the aircraft",
    Event.HANDBACK: "the aircraft is handed back",
    Event.LIMIT: "nobody confirmed this track in time",
    Event.YIELD: "another drone has this person",
    Event.DOUBT: "the track is in doubt",
    Event.LOST: "target lost",
    Event.TIMEOUT: "no answer in time",
    Event.SATURATED: "the operator is saturated",
    Event.GATHERED: "imagery gathered",
    Event.NOT_FOUND: "target not found again",
    Event.CONFIRM: "confirmed",
    Event.REJECT: "rejected",
    Event.MORE_IMAGERY: "more imagery asked for",
    Event.RELEASE: "released",
    Event.TURN: "a confirmed person is waiting",
}
_DOINGS = {
    Act.TRACK: "tracking",
    Act.TRACK_PROVISIONALLY: "tracking provisionally",
    Act.KEEP_IN_VIEW: "holding, and asking to track",
    Act.GATHER: "flying to a new viewpoint",
    Act.LOOK: "looking there",
    Act.RESUME: "resuming the search",
    Act.STOP: "sending no commands",
    Act.DISTRUST: "distrusting its vision",
    Act.ASK_FIRST: "asking before it tracks",
}
_ASIDES = (
    "the candidate is at a rejected place",
    "the candidate is like what was rejected",
    "the candidate is with another drone",
    "the drone is told to ask",
)
_ALWAYS_READ = ("score", "loss_of_reliability", "uncertainty", "coverage", "expected_recall")
_POSTURES = {Posture.IN_WATER: " in water", Posture.LYING: ", lying", Posture.UPRIGHT: ", upright"}
_NAMES = {quantity.fact: name for name, quantity in QUANTITIES.items()}
_WORDS = {sign: words for words, sign in RELATIONS.items()}


class Firing(NamedTuple):
    """A rule that fired. It becomes a decision once its alert has an id, or has been held back."""

    rule: Rule
    candidate: Target
    facts: Facts
    mode: Mode
    reason: str

    def decision(self, stamp_s: float) -> Decision:
        rule, candidate, facts, mode, reason = self
        names = dict.fromkeys((*rule.reads, *_ALWAYS_READ))
        return Decision(
            stamp_s=stamp_s,
            rule=rule.name,
            mode=mode,
            reason=reason,
            priority=rule.priority,
            sighting=candidate.sighting,
            alert=candidate.alert.id if candidate.alert else None,
            readings=tuple(Reading(name, as_text(facts[name])) for name in names if name in facts),
        )


def reason_about_candidate(
    rule: Rule, facts: Facts, candidate: Target, doubts: Sequence[str], clock_s: float
) -> str:
    event = facts["event"]
    standing = "confirmed" if candidate.confirmed else "possible"
    who = f"{standing} person{_POSTURES.get(candidate.posture, '')}"
    parts = [rule.message, _HEADLINES.get(event, who), *_comparisons(rule, facts)]
    if event is Event.SEEN or Act.CARRY_ON in rule.acts:
        parts += [phrase for phrase in _ASIDES if holds(STATES[phrase], facts)]
    if event in ANSWERS and Act.CARRY_ON in rule.acts:
        parts += _hindrances(facts)
    if facts["view"] is Recency.LOST and event not in (Event.REJECT, Event.RELEASE):
        parts.append(_last_seen(candidate, clock_s))
    if facts["loss_of_reliability"] and event not in ANSWERS:
        parts.append(_unreliable(doubts))
    return _sentences([*parts, *(_DOINGS.get(act, "") for act in rule.acts)])


def reason_about_drone(rule: Rule, facts: Facts, doubts: Sequence[str], detail: str = "") -> str:
    parts = [rule.message, _HEADLINES.get(facts["event"], ""), detail, *_comparisons(rule, facts)]
    if _tells_doubts(rule, facts):
        parts.append("; ".join(doubts))
    if not any(parts):
        parts.append(rule.sentence)
    return _sentences([*parts, *(_DOINGS.get(act, "") for act in rule.acts)])


def causes_about_drone(
    rule: Rule, facts: Facts, causes: Sequence[str], detail: str
) -> frozenset[str]:
    """Give what `reason_about_drone` speaks of, without its figures."""
    passed = (test.fact for test in _passed(rule, facts))
    return frozenset((detail, *passed, *(causes if _tells_doubts(rule, facts) else ())))


def _tells_doubts(rule: Rule, facts: Facts) -> bool:
    return bool(facts["loss_of_reliability"] and {"loss_of_reliability", "stale"} & set(rule.reads))


def postscript(candidate: Target, answer: Answer | None) -> str:
    """Give what a decision adds to the alert's reason, since the log has no field for it."""
    if answer is None:
        return f" Score {candidate.score:.2f}."
    by = f" By {answer.operator[:80]}." if answer.operator else ""
    return f"{by} Note: {answer.note[:500]}" if answer.note else by


def doubt(rule: Rule, facts: Facts) -> str:
    """Say why a rule distrusts the drone's vision."""
    return ", and ".join(_comparisons(rule, facts)) or f"rule {rule.name}"


def _passed(rule: Rule, facts: Facts) -> Iterator[Test]:
    """Give a rule's figures that passed, but for the score, which the alert itself shows."""
    for test in tests_in(rule.condition):
        if test.fact in _NAMES and test.fact != "score" and test.passes(facts):
            yield test


def _comparisons(rule: Rule, facts: Facts) -> Iterator[str]:
    for test in _passed(rule, facts):
        value, bound = as_text(facts[test.fact]), as_text(test.bound(facts))
        yield f"{_NAMES[test.fact]} is {value}, {_WORDS[test.relation]} {bound}"


def _hindrances(facts: Facts) -> Iterator[str]:
    if holds(STATES["the drone is flown by the pilot"], facts):
        yield "the pilot has the aircraft"
    elif holds(STATES["the drone is committed"], facts):
        yield "the drone stays with another confirmed person until it is released"


def _unreliable(doubts: Sequence[str]) -> str:
    return f"loss of reliability ({'; '.join(doubts)})" if doubts else "loss of reliability"


def _last_seen(candidate: Target, clock_s: float) -> str:
    unseen_s = clock_s - candidate.seen_s
    when = f"{unseen_s:.0f} s ago" if unseen_s >= 0 else "before a restart"
    where = _whereabouts(candidate.place) if candidate.place else ", with no position"
    return f"last seen {when}{where}"


def _whereabouts(place: Place) -> str:
    latitude, longitude = place.position
    east, north = place.drift_east_mps, place.drift_north_mps
    speed, course = math.hypot(east, north), math.degrees(math.atan2(east, north)) % 360
    drift = f"drifting {speed:.1f} m/s towards {course:03.0f}°" if speed >= 0.05 else "no drift"
    return f" at {latitude:.6f}, {longitude:.6f} ±{place.error_m:.0f} m, {drift}"


def _sentences(parts: Sequence[str]) -> str:
    return " ".join(f"{part[0].upper()}{part[1:].rstrip('.')}." for part in parts if part)
