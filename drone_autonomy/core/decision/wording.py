"""A decision in the operator's words, made from the rule and the facts that it saw."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from drone_autonomy.core.decision.input_state import InputState
from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.rules.conditions import Facts, Test, as_text, holds, tests_in
from drone_autonomy.core.rules.machine import ANSWERS, Act, Event
from drone_autonomy.core.rules.rule_book import Rule
from drone_autonomy.core.rules.vocabulary import QUANTITIES, RELATIONS, STATES, UNKNOWABLE, Recency
from drone_autonomy.core.types.decisions import Answer, Decision, Mode, Reading
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.geometry import Place

_HEADLINES = {
    Event.TAKEOVER: "the pilot or a failsafe has the aircraft",
    Event.HANDBACK: "the aircraft is handed back",
    Event.LIMIT: "nobody confirmed this track in time",
    Event.UNLINKED: "the link was down for too long, so the drone has left them",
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
_ACT_WORDS = {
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
_NOTED_STATES = (
    "the candidate is at a rejected place",
    "the candidate is like what was rejected",
    "the candidate is with another drone",
    "the drone is told to ask",
)
_ALWAYS_READ = ("score", "loss_of_reliability", "uncertainty", "coverage", "expected_recall")
_POSTURES = {Posture.IN_WATER: " in water", Posture.LYING: ", lying", Posture.UPRIGHT: ", upright"}
_NAMES = {quantity.fact: name for name, quantity in QUANTITIES.items()}
_WORDS = {sign: words for words, sign in RELATIONS.items()}


class Notice(NamedTuple):
    """What a rule about the drone has to say."""

    facts: Facts
    reason: str
    causes: frozenset[str]
    """What the reason speaks of, without its figures."""
    camera: str = ""
    """The one camera that it is about, where it does not hold for all."""

    def of_camera(self, name: str) -> "Notice":
        name = name or "first"
        return self._replace(reason=f"For the {name} camera only: {self.reason}", camera=name)


class Firing(NamedTuple):
    """A rule that fired. It becomes a decision once its alert has an id."""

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
    rule: Rule, facts: Facts, candidate: Target, doubts: Sequence[str], inputs: InputState
) -> str:
    event = facts["event"]
    parts = [rule.message, _headline(rule, event, candidate), *_comparisons(rule, facts)]
    if event is Event.SEEN or Act.CARRY_ON in rule.acts:
        parts += [phrase for phrase in _NOTED_STATES if holds(STATES[phrase], facts)]
    if event in ANSWERS and Act.CARRY_ON in rule.acts:
        parts += _obstacles(facts)
    if facts["view"] is Recency.LOST and event not in (Event.REJECT, Event.RELEASE):
        parts.append(_last_seen(candidate, inputs))
    if facts["loss_of_reliability"] and event not in ANSWERS:
        parts += ["loss of reliability", *doubts]
    return _sentences([*parts, *(_ACT_WORDS.get(act, "") for act in rule.acts)])


def notice(
    rule: Rule, facts: Facts, doubts: Sequence[str], causes: Sequence[str], detail: str = ""
) -> Notice:
    """Word a rule about the drone. `doubts` and `causes` are those of a loss of reliability."""
    if not (facts["loss_of_reliability"] and {"loss_of_reliability", "stale"} & set(rule.reads)):
        doubts = causes = ()
    headline = _HEADLINES.get(facts["event"], "")
    parts = [rule.message, headline, detail, *_comparisons(rule, facts), *doubts]
    doings = (_ACT_WORDS.get(act, "") for act in rule.acts)
    reason = _sentences([*(parts if any(parts) else [rule.sentence]), *doings])
    passed = (test.fact for test in _passed(rule, facts))
    return Notice(facts, reason, frozenset((detail, *passed, *causes)))


def log_suffix(candidate: Target, answer: Answer | None) -> str:
    """Give what a decision adds to the alert's reason, since the log has no field for it."""
    if answer is None:
        return f" Score {candidate.score:.2f}."
    by = f" By {answer.operator[:80]}." if answer.operator else ""
    return f"{by} Note: {answer.note[:500]}" if answer.note else by


def doubt(rule: Rule, facts: Facts) -> str:
    """Say why a rule distrusts the drone's vision."""
    return ", and ".join(_comparisons(rule, facts)) or f"rule {rule.name}"


def _passed(rule: Rule, facts: Facts) -> Iterator[Test]:
    """Give a rule's figures that passed or are unknown. The alert itself shows the score."""
    for test in dict.fromkeys(tests_in(rule.condition)):
        is_figure = test.fact in _NAMES and test.fact != "score"
        if (is_figure or test.relation == "unknown") and test.passes(facts):
            yield test


def _comparisons(rule: Rule, facts: Facts) -> Iterator[str]:
    for test in _passed(rule, facts):
        if test.relation == "unknown":
            yield f"{UNKNOWABLE[test.fact]} is unknown"
        else:
            value, bound = as_text(facts[test.fact]), as_text(test.bound(facts))
            yield f"{_NAMES[test.fact]} is {value}, {_WORDS[test.relation]} {bound}"


def _headline(rule: Rule, event: Event, candidate: Target) -> str:
    if event is Event.GATHERED and candidate.picture_stamp_s <= candidate.imagery_stamp_s:
        return "could not see them again, so there is no new picture"
    if event is Event.MORE_IMAGERY and Act.SEND_PICTURES in rule.acts and not candidate.unsent:
        return "the drone cannot go to look, and has no newer picture"
    standing = "confirmed" if candidate.confirmed else "possible"
    return _HEADLINES.get(event, f"{standing} person{_POSTURES.get(candidate.posture, '')}")


def _obstacles(facts: Facts) -> Iterator[str]:
    if holds(STATES["the drone is flown by the pilot"], facts):
        yield "the pilot has the aircraft"
    elif holds(STATES["the drone is committed"], facts):
        yield "the drone stays with another confirmed person until it is released"
    elif not holds(STATES["the candidate is within reach"], facts):
        yield "they are not within the drone's reach"


def _last_seen(candidate: Target, inputs: InputState) -> str:
    """Say when, and where they should be by now. The place may be much older than the view."""
    seen_s, place = candidate.seen_stamp_s, candidate.place_at(inputs.now_s, inputs.clock_s)
    if seen_s is None or seen_s > inputs.now_s:
        when = "last seen before a restart"
    else:
        when = f"last seen {inputs.now_s - seen_s:.0f} s ago"
    if place is None:
        return f"{when}, with no position"
    older_s = (seen_s or 0.0) - (place.seen_s or 0.0)
    older = f", and last placed {older_s:.0f} s before that" if older_s >= 1 else ""
    return f"{when}{older}. Should now be {_position_text(place)}"


def _position_text(place: Place) -> str:
    latitude, longitude = place.position
    east, north = place.drift_east_mps, place.drift_north_mps
    speed, course = math.hypot(east, north), math.degrees(math.atan2(east, north)) % 360
    drift = f"drifting {speed:.1f} m/s towards {course:03.0f}°" if speed >= 0.05 else "no drift"
    return f"at {latitude:.6f}, {longitude:.6f} ±{place.error_m:.0f} m, {drift}"


def _sentences(parts: Sequence[str]) -> str:
    return " ".join(f"{part[0].upper()}{part[1:].rstrip('.')}." for part in parts if part)
