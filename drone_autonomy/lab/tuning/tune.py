"""Chooses thresholds on half the flights, and judges the choice on the other half."""

from collections.abc import Callable, Sequence

from drone_autonomy.core.detection.bundle import sha256
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.rules.loading import load_rules
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten
from drone_autonomy.lab.tuning.bounds import Sample
from drone_autonomy.lab.tuning.perception_log import PerceptionLog
from drone_autonomy.lab.tuning.results import Budget, BudgetCheck, Point, TuneResult
from drone_autonomy.lab.tuning.search import STEPS, Sweep, Thresholds


def tune(
    logs: Sequence[PerceptionLog],
    budget: Budget,
    settings: Settings,
    perception: Perception,
    progress: Callable[[], None] = lambda: None,
    *,
    keep: bool = False,
) -> TuneResult:
    """`perception` made the logs, and `progress` is told of each setting that has been flown."""
    first, second = halves(logs)
    tuning, held_out = Sweep(first, settings, progress), Sweep(second, settings, progress)

    def point(thresholds: Thresholds) -> Point:
        return Point(
            thresholds=thresholds._asdict(),
            tuning=tuning.at(thresholds).figures,
            held_out=held_out.at(thresholds).figures,
        )

    best = Thresholds.of(settings) if keep else tuning.best(budget)
    samples = held_out.at(best).samples
    hours = sum(log.times_s[-1] for log in logs) / 3600
    recordings = [log.name for log in logs if not log.ground]
    return TuneResult(
        bundle=perception.bundle.digest,
        precision=perception.precision,
        rules_sha256=sha256(load_rules(settings.decision).text.encode()),
        settings=flatten(best.laid_on(settings)),
        budget=budget,
        rendered_flights=len(logs) - len(recordings),
        recordings=recordings,
        held_out=[log.name for log in second],
        chosen=point(best),
        findings={
            name: _finding(samples[name], most, hours)
            for name, most in budget
            if samples[name].flights
        },
        sweeps={name: [point(each) for each in tuning.line(best, name)] for name in STEPS},
    )


def halves(logs: Sequence[PerceptionLog]) -> tuple[list[PerceptionLog], list[PerceptionLog]]:
    """Deal whole flights out in turn, so that each half gets its share of every sort."""
    dealt = sorted(logs, key=lambda log: (bool(log.ground), log.clear, log.blind))
    return dealt[::2], dealt[1::2]


def _finding(sample: Sample, most: float, hours: float) -> BudgetCheck:
    if sample.estimate.high <= most:
        return BudgetCheck(status="met")
    if sample.estimate.value >= most:
        return BudgetCheck(status="missed")
    return BudgetCheck(status="unproved", more_hours=hours * (sample.growth_to_prove(most) - 1))
