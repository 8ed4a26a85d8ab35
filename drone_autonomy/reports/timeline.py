"""A flight's signals over time, in a fixed amount of memory however long it is."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from drone_autonomy.core.types.decisions import Mode
from drone_autonomy.reports.step import Step

MAX_SLICES = 500


class Signals(NamedTuple):
    """What a frame showed."""

    score: float
    uncertainty: float
    coverage: float
    expected_recall: float

    def merged(self, other: "Signals") -> "Signals":
        """Keep the best score and the worst of the rest, so that nothing brief is averaged away."""
        return Signals(
            max(self.score, other.score),
            max(self.uncertainty, other.uncertainty),
            min(self.coverage, other.coverage),
            min(self.expected_recall, other.expected_recall),
        )


@dataclass(frozen=True)
class Slice:
    """A short stretch of the flight. It has no signals if no frame came."""

    elapsed_s: float
    mode: Mode
    lost: bool
    signals: Signals | None

    def merged(self, later: "Slice") -> "Slice":
        signals = self.signals or later.signals
        if self.signals and later.signals:
            signals = self.signals.merged(later.signals)
        mode = self.mode if later.mode is Mode.SEARCHING else later.mode
        return Slice(self.elapsed_s, mode, self.lost or later.lost, signals)


class Timeline:
    """Slices of equal width, which doubles whenever there would be too many."""

    def __init__(self) -> None:
        self.width_s = 1 / 64
        self.slices: list[Slice] = []

    def add(self, elapsed_s: float, step: Step) -> None:
        signals = None
        if seen := step.observation:
            scores = (s.score for s in seen.sightings if s.last_seen_s == seen.stamp_s)
            judged = seen.reliability
            shown = (
                max(scores, default=0),
                judged.uncertainty,
                judged.coverage,
                judged.expected_recall,
            )
            signals = Signals(*(round(float(each), 2) for each in shown))
        state = step.outcome.state
        self._append(Slice(elapsed_s, state.mode, state.loss_of_reliability, signals))
        while len(self.slices) > MAX_SLICES:
            self.width_s *= 2
            narrow, self.slices = self.slices, []
            for each in narrow:
                self._append(each)

    def _append(self, new: Slice) -> None:
        last = self.slices[-1] if self.slices else None
        if last and last.elapsed_s // self.width_s == new.elapsed_s // self.width_s:
            self.slices[-1] = last.merged(new)
        else:
            self.slices.append(new)


def runs(
    slices: list[Slice], attribute: str, end_s: float
) -> Iterator[tuple[object, float, float]]:
    """Give each stretch over which a slice's attribute keeps its value: value, start, end."""
    groups = groupby(slices, key=lambda each: getattr(each, attribute))
    starts = [(value, next(group).elapsed_s) for value, group in groups]
    for (value, start_s), (_, until_s) in pairwise([*starts, (None, end_s)]):
        yield value, start_s, until_s
