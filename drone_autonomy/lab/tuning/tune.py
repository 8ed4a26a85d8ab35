"""Chooses thresholds on half the flights, and judges the choice on the other half."""

from collections.abc import Callable, Sequence

from drone_autonomy.core.detection.bundle import sha256
from drone_autonomy.core.pipeline import Observer
from drone_autonomy.core.rules.loading import load_rules
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten
from drone_autonomy.lab.tuning.bounds import Sample
from drone_autonomy.lab.tuning.perception_log import Tape
from drone_autonomy.lab.tuning.results import Budget, Finding, Point, Result
from drone_autonomy.lab.tuning.search import STEPS, Sweep, Thresholds


def tune(
    tapes: Sequence[Tape],
    budget: Budget,
    settings: Settings,
    observer: Observer,
    progress: Callable[[], None] = lambda: None,
) -> Result:
    """`observer` made the tapes, and `progress` is told of each setting that has been flown."""
    first, second = halves(tapes)
    tuning, held_out = Sweep(first, settings, progress), Sweep(second, settings, progress)

    def point(thresholds: Thresholds) -> Point:
        return Point(
            thresholds=thresholds._asdict(),
            tuning=tuning.at(thresholds).figures,
            held_out=held_out.at(thresholds).figures,
        )

    best = tuning.best(budget)
    samples = held_out.at(best).samples
    hours = sum(tape.times_s[-1] for tape in tapes) / 3600
    recordings = [tape.name for tape in tapes if not tape.ground]
    return Result(
        bundle=observer.bundle.digest,
        precision=observer.precision,
        rules_sha256=sha256(load_rules(settings.decision).text.encode()),
        settings=flatten(best.laid_on(settings)),
        budget=budget,
        rendered_flights=len(tapes) - len(recordings),
        recordings=recordings,
        held_out=[tape.name for tape in second],
        chosen=point(best),
        findings={
            name: _finding(samples[name], most, hours)
            for name, most in budget
            if samples[name].flights
        },
        sweeps={name: [point(each) for each in tuning.line(best, name)] for name in STEPS},
    )


def halves(tapes: Sequence[Tape]) -> tuple[list[Tape], list[Tape]]:
    """Deal whole flights out in turn, so that each half gets its share of every sort."""
    dealt = sorted(tapes, key=lambda tape: (bool(tape.ground), tape.clear, tape.blind))
    return dealt[::2], dealt[1::2]


def _finding(sample: Sample, most: float, hours: float) -> Finding:
    if sample.estimate.high <= most:
        return Finding(status="met")
    if sample.estimate.value >= most:
        return Finding(status="missed")
    return Finding(status="unproved", more_hours=hours * (sample.growth_to_prove(most) - 1))
