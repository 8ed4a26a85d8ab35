"""The four ways to examine a requirement: a proof, a drill, stored pictures and stored flights."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from drone_autonomy.core.rules.checker import ALL_CAN_FIRE
from drone_autonomy.core.rules.views import MAX_EXAMPLES
from drone_autonomy.core.settings import Settings
from drone_autonomy.lab.safety.counts import Counts
from drone_autonomy.lab.safety.exhibits import EvidenceFile
from drone_autonomy.lab.safety.findings import (
    STALE,
    AcceptanceLevel,
    Finding,
    NoEvidenceError,
    Status,
)
from drone_autonomy.lab.safety.measures import Measure, listed
from drone_autonomy.lab.safety.subject import Subject
from drone_autonomy.lab.tuning.results import Estimate, TuneResult

_Content = TypeVar("_Content", Counts, TuneResult)


@dataclass(frozen=True)
class Requirement:
    """A GSN goal that evidence bears on directly."""

    claim: str
    examine: Callable[[Subject], Sequence[Finding]]
    is_open: bool = False
    """It is needed for safety but is not claimed, so nothing can support or contradict it."""

    def findings(self, subject: Subject) -> list[Finding]:
        """Give at least one finding, the worst first."""
        try:
            return sorted(self.examine(subject), key=lambda finding: -finding.status)
        except NoEvidenceError as reason:
            return [Finding(Status.UNSUPPORTED, (str(reason),))]


def proved(claim: str) -> Requirement:
    def examine(subject: Subject) -> list[Finding]:
        report = subject.report
        if examples := [each.example for each in report.findings if each.claim == claim]:
            shown = tuple(examples[:MAX_EXAMPLES])
            return [Finding(Status.CONTRADICTED, shown, "Rule checker", "counter-example")]
        if any(each.claim != ALL_CAN_FIRE for each in report.findings):
            raise NoEvidenceError("The checker does not explore beyond a fault in the rules.")
        explored = f"No breach in {report.cases:,} cases of {report.situations} situations."
        return [Finding(Status.SUPPORTED, (explored,), "Rule checker", "proved")]

    return Requirement(claim, examine)


def drilled(
    claim: str,
    level: AcceptanceLevel,
    drill: Callable[[Settings], float],
    *,
    rendered: bool = False,
) -> Requirement:
    """Examine by a drill, which runs the network on a `rendered` scene or the rules on a script."""

    def examine(subject: Subject) -> list[Finding]:
        if not rendered:
            subject.require_sound_rules()
        value = round(drill(subject.settings), 3)
        status = level.judge(Estimate(value=value, low=value, high=value))
        result = "not within the drill" if math.isinf(value) else level.form.format(value)
        basis = "Drill on a rendered scene" if rendered else "Scripted drill"
        return [Finding(status, (" ".join((drill.__doc__ or "").split()),), basis, result)]

    return Requirement(claim.format(level), examine)


def counted(claim: str, level: AcceptanceLevel, measure: Measure) -> Requirement:
    def find(subject: Subject, counts: Counts) -> Finding | None:
        if not (found := measure(subject, counts)):
            return None
        finding = _judged(found.overall, level, found.basis, found.note, listed(found.sources))
        if short := {name: each for name, each in found.sources.items() if not level.admits(each)}:
            return replace(finding, warning=f"These miss the level: {listed(short)}")
        return finding

    return Requirement(claim.format(level), lambda it: _from(it.pictures, it, find, needed=True))


def flown(claim: str, figure: str, form: str) -> Requirement:
    """Examine by `tune`'s held-out flights, against the budget that it was given."""

    def find(_: Subject, result: TuneResult) -> Finding | None:
        held_out = result.chosen.held_out
        if not (found := getattr(held_out, figure)):
            return None
        basis = "Held-out flights" if result.recordings else "Rendered flights"
        if result.recordings and result.rendered_flights:
            basis = "Flights, some rendered"
        level = AcceptanceLevel(getattr(result.budget, figure), is_floor=False, form=form)
        extent = f"{held_out.flights} held-out flights, {held_out.hours * 60:.0f} min in all"
        finding = _judged(found, level, basis, f"{extent}, with a simulated operator.")
        if result.rendered_flights:
            return replace(finding, warning=f"The budget, {level}, is for renders, not a search.")
        return finding

    return Requirement(claim, lambda each: _from(each.flights, each, find))


def unproven(claim: str, why: str) -> Requirement:
    return Requirement(claim, lambda _: [Finding(Status.UNSUPPORTED, (why,))], is_open=True)


def challenged(claim: str, counter: Callable[[Subject, Counts], Finding | None]) -> Requirement:
    return Requirement(claim, lambda each: _from(each.pictures, each, counter), is_open=True)


def _judged(found: Estimate, level: AcceptanceLevel, basis: str, *notes: str) -> Finding:
    status = level.judge(found)
    if status is Status.UNSUPPORTED:
        notes = ("The bounds lie on both sides of the level.", *notes)
    return Finding(status, notes, basis, level.form.format(found.value), (found, level))


def _from(
    exhibits: Sequence[EvidenceFile[_Content]],
    subject: Subject,
    find: Callable[[Subject, _Content], Finding | None],
    *,
    needed: bool = False,
) -> list[Finding]:
    """Give what each current file says. Stale ones are named only where there is nothing else."""
    staleness = [(each, subject.staleness(each.content)) for each in exhibits]
    if findings := [
        replace(found, exhibit=each.label)
        for each, stale in staleness
        if not stale and (found := find(subject, each.content))
    ]:
        return findings
    if not all(stale for _, stale in staleness):
        return [
            Finding(Status.UNSUPPORTED, ("No current evidence measures this.",), is_fatal=needed)
        ]
    reasons = tuple(f"{each.label} is for {stale}." for each, stale in staleness)
    return [Finding(Status.UNSUPPORTED, reasons, "Stored evidence", STALE, is_fatal=needed)]
