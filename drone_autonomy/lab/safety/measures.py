"""The figures that the argument takes from stored pictures, for it and against it."""

from collections.abc import Callable
from typing import NamedTuple

from drone_autonomy.core.rules.machine import Act
from drone_autonomy.lab.safety.counts import Cells, Counts, SourceCounts, bin_of, total
from drone_autonomy.lab.safety.findings import Finding, NoEvidenceError, Status
from drone_autonomy.lab.safety.reach import ScoreRange
from drone_autonomy.lab.safety.readings import Reading, distrusted, estimate, right, scoring
from drone_autonomy.lab.safety.subject import Subject
from drone_autonomy.lab.tuning.results import Estimate

CLEAN, SPOILED = "Labelled pictures", "Pictures in synthetic weather"


class PooledShare(NamedTuple):
    """A share over all the sources, and in each."""

    overall: Estimate
    sources: dict[str, float]
    basis: str
    note: str


Measure = Callable[[Subject, Counts], PooledShare | None]


def people_alerted(subject: Subject, counts: Counts) -> PooledShare | None:
    band = subject.reach.alerts
    note = f"The rules alert on {band}."
    return _measured(counts, lambda batch: scoring(batch.people, band), CLEAN, note)


def people_stopped_for(subject: Subject, counts: Counts) -> PooledShare | None:
    band = subject.reach.stops
    note = f"The rules leave the search, to track or to ask, on {band}."
    return _measured(counts, lambda batch: scoring(batch.people, band), CLEAN, note)


def alerts_right(subject: Subject, counts: Counts) -> PooledShare | None:
    band = subject.reach.alerts
    return _right(counts, band, f"The rules alert on {band}.")


def tracks_right(subject: Subject, counts: Counts) -> PooledShare | None:
    band = subject.reach.tracks
    return _right(counts, band, f"The rules track unbidden on {band}.")


def weakest_tracks_right(subject: Subject, counts: Counts) -> PooledShare | None:
    band = subject.reach.tracks
    note = f"The rules track unbidden on {band}. This counts the lowest 0.1 of those."
    return _right(counts, band.weakest, note)


def blind_flagged(subject: Subject, counts: Counts) -> PooledShare | None:
    note = "A frame is blind if it keeps under half of the people whom its clean picture shows."
    return _flagged(subject, counts, lambda batch: batch.blind, SPOILED, note)


def clean_flagged(subject: Subject, counts: Counts) -> PooledShare | None:
    if names := [rule.name for rule in subject.rules.rules if Act.DISTRUST in rule.acts]:
        raise NoEvidenceError(f"No picture was judged by the distrust of {', '.join(names)}.")
    return _flagged(subject, counts, lambda batch: batch.clean, CLEAN, "Each is judged alone.")


def unseen_faults_missed(subject: Subject, counts: Counts) -> Finding | None:
    def flagged(*kinds: str) -> PooledShare | None:
        def cells(batch: SourceCounts) -> Cells:
            return [cell for kind in kinds for cell in batch.blind_unseen.get(kind, [])]

        return _flagged(subject, counts, cells, SPOILED)

    kinds = list(counts.batches[0].blind_unseen)
    if not (together := flagged(*kinds)):
        return None
    missed = {kind: 1 - each.overall.value for kind in kinds if (each := flagged(kind))}
    value, low, high = (1 - figure for _, figure in together.overall)
    return _against(
        SPOILED,
        f"{value:.0%} of blind frames trusted",
        f"Under kinds of fault that were kept out of training; bounds {high:.0%} to {low:.0%}.",
        listed(missed),
    )


def sighted_flagged(subject: Subject, counts: Counts) -> Finding | None:
    if not (found := _flagged(subject, counts, lambda batch: batch.sighted, SPOILED)):
        return None
    return _against(
        SPOILED,
        f"{found.overall.value:.0%} of sighted frames distrusted",
        "These spoiled frames kept 80% of their people, yet the drone would ask, and fly again; "
        f"bounds {found.overall.low:.0%} to {found.overall.high:.0%}.",
        listed(found.sources),
    )


def hardest_people(subject: Subject, counts: Counts) -> Finding | None:
    tallies = {name: scoring(each, subject.reach.alerts) for name, each in counts.rendered.items()}
    missed = {
        f"{name.replace(':', '')} (of {people})": 1 - found / people
        for name, ((found, people), _) in tallies.items()
        if people
    }
    if not missed:
        return None
    result = f"{max(missed.values()):.0%} of the hardest kind missed"
    return _against("Rendered people", result, listed(missed))


def recall_overstated(_: Subject, counts: Counts) -> Finding | None:
    bins = range(bin_of(counts.alert_threshold), 100)
    claims = {
        source: (
            sum(batch.expected_found for batch in batches) / people,
            sum(total(batch.people, bins) for batch in batches) / people,
        )
        for source, batches in counts.sources.items()
        if (people := sum(sum(batch.people.values()) for batch in batches))
    }
    note = f"Expected recall against recall, at an alert_threshold of {counts.alert_threshold:g}."
    return _overstated(claims, note)


def scores_overstated(subject: Subject, counts: Counts) -> Finding | None:
    bins, claims = subject.reach.alerts.surely, {}
    for source, batches in counts.sources.items():
        scores = [each for batch in batches for each in (batch.people, batch.false)]
        if alerts := sum(total(each, bins) for each in scores):
            said = sum((at + 0.5) / 100 * each.get(at, 0) for each in scores for at in bins)
            people = sum(total(batch.people, bins) for batch in batches)
            claims[source] = said / alerts, people / alerts
    return _overstated(claims, "The mean score of alerts, against the share that are people.")


def _overstated(claims: dict[str, tuple[float, float]], note: str) -> Finding | None:
    """Set what was said against what was true, by source, the worst first."""
    if not (ranked := sorted(claims.items(), key=lambda each: each[1][1] - each[1][0])):
        return None
    pairs = "; ".join(f"{name} {said:.0%} against {true:.0%}" for name, (said, true) in ranked)
    said, true = ranked[0][1]
    return _against(CLEAN, f"at worst, {said:.0%} said and {true:.0%} true", note, f"{pairs}.")


def _against(basis: str, result: str, *details: str) -> Finding:
    return Finding(Status.UNSUPPORTED, details, basis, result)


def _right(counts: Counts, band: ScoreRange, note: str) -> PooledShare | None:
    return _measured(counts, lambda batch: right(batch, band), CLEAN, note)


def _flagged(
    subject: Subject,
    counts: Counts,
    cells: Callable[[SourceCounts], Cells],
    basis: str,
    note: str = "",
) -> PooledShare | None:
    limits = subject.settings.decision
    return _measured(counts, lambda batch: distrusted(cells(batch), counts, limits), basis, note)


def _measured(counts: Counts, reading: Reading, basis: str, note: str) -> PooledShare | None:
    if not (overall := estimate(counts.batches, reading)):
        return None
    each = {name: estimate(batches, reading) for name, batches in counts.sources.items()}
    sources = {name: found.value for name, found in each.items() if found}
    return PooledShare(overall, sources, basis, note)


def listed(shares: dict[str, float]) -> str:
    ranked = sorted(shares.items(), key=lambda each: -each[1])
    return "; ".join(f"{name} {share:.0%}" for name, share in ranked) + "."
