"""The scores that a rule file acts on. It may compare them with any number, not just a setting."""

from collections.abc import Collection
from typing import NamedTuple

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.rules.conditions import AllOf, Condition, Facts, Not, Test
from drone_autonomy.core.rules.machine import APPROACHES, PRIORITIES, Act, Event
from drone_autonomy.core.rules.rule_book import RuleBook, thresholds_of
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Mode, Outcome, Supervision
from drone_autonomy.core.types.reliability import Reliability
from drone_autonomy.lab.safety.drills import DISTRUSTED, TRUSTED, in_view


class ScoreRange(NamedTuple):
    """Bins of score: those where a plain candidate gets a response, and where any might."""

    surely: frozenset[int]
    possibly: frozenset[int]

    @property
    def weakest(self) -> "ScoreRange":
        """Its lowest tenth of the scale."""
        return ScoreRange(*(frozenset(sorted(bins)[:10]) for bins in self))

    def __str__(self) -> str:
        plain = f"scores from {min(self.surely) / 100:g}" if self.surely else "no score"
        if self.possibly == self.surely:
            return plain
        return f"{plain}, and in some cases from {min(self.possibly - self.surely) / 100:g}"


class Reach(NamedTuple):
    """What the drone does, unbidden, about a new candidate."""

    alerts: ScoreRange
    stops: ScoreRange
    """It leaves the search, to track or to ask."""
    tracks: ScoreRange
    """Provisional tracks are among these."""


def reach_of(book: RuleBook, settings: Settings) -> Reach:
    """Show the real decider each score, and then read the rules for their special cases."""
    centres = {at: (at + 0.5) / 100 for at in range(100)}
    scores = {at: score for at, score in centres.items() if score >= settings.detector.min_score}
    clear = {at: _response(settings, score, TRUSTED) for at, score in scores.items()}
    blind = {at: _response(settings, score, DISTRUSTED) for at, score in scores.items()}
    known = {**thresholds_of(settings.decision), "confirmed": False}

    def band(surely: set[int], acts: Collection[Act], events: Collection[Event]) -> ScoreRange:
        possibly = {
            at
            for event in events
            for rule in book.on[event]
            if any(act in acts for act in rule.acts)
            for at, score in scores.items()
            if _may_be(rule.condition, {**known, "event": event, "score": score}, truth=True)
        }
        return ScoreRange(frozenset(surely), frozenset(surely | possibly))

    return Reach(
        alerts=band(
            {at for at in scores if any(a.sighting for a in clear[at].alerts)},
            PRIORITIES,
            [Event.SEEN],
        ),
        stops=band({at for at in scores if clear[at].state.target}, APPROACHES, [Event.SEEN]),
        tracks=band(
            {at for at in scores if Mode.TRACKING in (clear[at].state.mode, blind[at].state.mode)},
            (Act.TRACK, Act.TRACK_PROVISIONALLY),
            [event for event in Event if event is not Event.CONFIRM],
        ),
    )


def _response(settings: Settings, score: float, reliability: Reliability) -> Outcome:
    """Give what comes of one candidate. A drone that asks is told to use its best judgement."""
    decider = Decider(settings.decision)
    outcome = decider.step(0, in_view(0, score, reliability))
    if reliability.loss_of_reliability:
        return decider.step(0, Supervision(saturated=True))
    return outcome


def _may_be(condition: Condition, known: Facts, *, truth: bool) -> bool:
    """Say whether a condition could be `truth`, if each fact that is not known may be anything."""
    if isinstance(condition, Test):
        return condition.fact not in known or condition.passes(known) == truth
    if isinstance(condition, Not):
        return _may_be(condition.part, known, truth=not truth)
    needs = all if isinstance(condition, AllOf) == truth else any
    return needs(_may_be(part, known, truth=truth) for part in condition.parts)
