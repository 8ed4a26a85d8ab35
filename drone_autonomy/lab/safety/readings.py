"""Reads the stored histograms at the thresholds in question."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import harmonic_mean
from typing import NamedTuple

from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.lab.safety.counts import COARSE, Cells, Counts, Scores, SourceCounts, total
from drone_autonomy.lab.safety.reach import ScoreRange
from drone_autonomy.lab.tuning.bounds import Sample
from drone_autonomy.lab.tuning.results import Estimate


class HitCounts(NamedTuple):
    """Hits and tries, at each end of what a straddled bin or a rule's special case allows."""

    surely: tuple[int, int]
    possibly: tuple[int, int]


Reading = Callable[[SourceCounts], HitCounts]


def scoring(scores: Scores, band: ScoreRange) -> HitCounts:
    """Count the scores that are in a band, among all."""
    return HitCounts(*((total(scores, bins), sum(scores.values())) for bins in band))


def right(batch: SourceCounts, band: ScoreRange) -> HitCounts:
    """Count the people, among the detections in a band."""
    people_and_false = ((total(batch.people, bins), total(batch.false, bins)) for bins in band)
    return HitCounts(*((people, people + false) for people, false in people_and_false))


def distrusted(cells: Cells, counts: Counts, limits: DecisionSettings) -> HitCounts:
    """Count the frames that `Monitor` would call a loss of reliability, each judged alone."""
    most_doubt = round(100 * limits.uncertainty_threshold, 6)
    least_coverage = round(100 * limits.covariate_coverage, 6)
    least_recall = round(100 * limits.min_expected_recall, 6)
    lower = bisect_right(counts.alert_levels, limits.alert_threshold) - 1
    higher = bisect_left(counts.alert_levels, limits.alert_threshold)
    surely = possibly = size = 0
    for (doubt, coverage, *recalls), frames in cells:
        worst_recall, best_recall = sorted((recalls[lower], recalls[higher]))
        size += frames
        surely += frames * (
            doubt >= most_doubt
            or coverage + COARSE <= least_coverage
            or best_recall + COARSE <= least_recall
        )
        possibly += frames * (
            doubt + 1 > most_doubt or coverage < least_coverage or worst_recall < least_recall
        )
    return HitCounts((surely, size), (possibly, size))


def estimate(batches: Sequence[SourceCounts], reading: Reading) -> Estimate | None:
    """Bound a share, with the worse end of the tallies on each side. None if nothing counts."""
    sources = [batch.source for batch in batches]
    surely, possibly = (_share(sources, end) for end in zip(*map(reading, batches), strict=True))
    if surely is None or possibly is None:
        return surely or possibly
    low, high = min(surely.low, possibly.low), max(surely.high, possibly.high)
    return Estimate(value=surely.value, low=low, high=high)


def _share(sources: Sequence[str], tallies: Sequence[tuple[int, int]]) -> Estimate | None:
    """Weigh each source the same, as the mean AP does, so that no crowd drowns a lone swimmer."""
    used = [(source, *tally) for source, tally in zip(sources, tallies, strict=True) if tally[1]]
    if not used:
        return None
    sizes: Counter[str] = Counter()
    for source, _, size in used:
        sizes[source] += size
    each = harmonic_mean([*sizes.values()])
    weighed = [(hits / sizes[at] * each, size / sizes[at] * each) for at, hits, size in used]
    # A few large batches among small ones are worth little more than those few (Kish).
    worth = sum(size for _, size in weighed) ** 2 / sum(size**2 for _, size in weighed)
    return replace(Sample.of(weighed, is_share=True), flights=worth).estimate
