"""One quantity's samples over time: each is checked against the last, and read with its error."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from drone_autonomy.core.types.clock import jumped_back

Value = TypeVar("Value")

KEPT_SAMPLES = 4096  # ten seconds of the fastest IMU
RATE_BASELINE_S = 0.5
HELD_MARGIN = 1.5
"""A value may have stuck in the middle of a step, which hides a part of its rate."""
LONGEST_DOUBT_S = 5.0
"""After so long, samples that contradict the earlier ones are believed instead."""


@dataclass(frozen=True)
class Dynamics(Generic[Value]):
    """How a quantity can change. Rates are in the unit of `distance`, a second."""

    between: Callable[[Value, Value, float], Value]
    distance: Callable[[Value, Value], float]
    usual_rate: float
    """Assumed while there is only one sample."""
    usual_acceleration: float
    noise: float = math.inf
    """A sample this near to where the last ones point is no surprise."""
    most_rate: float = math.inf
    most_acceleration: float = math.inf
    stops_from: float = math.inf
    """It cannot stop dead from a higher rate, so a value that then repeats is stuck."""
    extrapolate: bool = False


class _Note(NamedTuple):
    since_s: float
    """When this very value was first reported."""
    step: float
    surprise: float


class Series(Generic[Value]):
    """Samples in order of their stamps. None stands for one that is unknown, or cannot be true."""

    def __init__(self, dynamics: Dynamics[Value], max_age_s: float, timing_sigma_s: float) -> None:
        self._dynamics = dynamics
        self._max_age_s = max_age_s
        self._timing_sigma_s = timing_sigma_s
        self._stamps: list[float] = []
        self._values: list[Value | None] = []
        self._notes: list[_Note] = []
        self._believed: deque[tuple[float, Value]] = deque()
        """The newest samples that passed, back to one that is `RATE_BASELINE_S` old."""
        self._surprised = (0.0, 0.0)
        """The stamp and sigma of the last surprise. The samples after it share its doubt."""
        self._jitter = dynamics.noise / 2
        """How far samples have lately been from where the last ones pointed."""

    @property
    def heard(self) -> bool:
        return bool(self._stamps)

    def add(self, stamp_s: float, value: Value | None, step: float = 0.0) -> None:
        """Take a sample. `step` is the least change that its source can report."""
        if not math.isfinite(stamp_s):
            return
        if self._stamps and jumped_back(stamp_s, self._stamps[-1]):
            self._stamps, self._values, self._notes, self._believed = [], [], [], deque()
        surprise = 0.0 if value is None else self._surprise(stamp_s, value, step)
        index = bisect_right(self._stamps, stamp_s)
        repeated = index > 0 and self._values[index - 1] == value
        since_s = self._notes[index - 1].since_s if repeated else stamp_s
        self._stamps.insert(index, stamp_s)
        self._values.insert(index, value if surprise < math.inf else None)
        self._notes.insert(index, _Note(since_s, step, surprise))
        del self._stamps[:-KEPT_SAMPLES], self._values[:-KEPT_SAMPLES], self._notes[:-KEPT_SAMPLES]

    def at(self, stamp_s: float) -> tuple[Value, float] | None:
        """Return the value at a stamp, and the sigma that its age and rate of change add."""
        later = bisect_right(self._stamps, stamp_s)
        fresh = [
            index
            for index in (later - 1, later)
            if 0 <= index < len(self._stamps)
            and abs(self._stamps[index] - stamp_s) <= self._max_age_s
        ]
        if not fresh or (value := self._values[base := fresh[0]]) is None:
            return None
        age_s, note = abs(stamp_s - self._stamps[base]), self._notes[base]
        other = later if fresh[1:] else self._before(base, stamp_s)
        before = self._rate(base, value, note.since_s, -1)
        rates = [r for r in (before, self._rate(base, value, stamp_s, 1)) if r is not None]
        rate = max(rates, default=self._dynamics.usual_rate)
        surprise, unknown_s = note.surprise, age_s
        if other is not None and (end := self._values[other]) is not None:
            share = (stamp_s - self._stamps[base]) / (self._stamps[other] - self._stamps[base])
            value = self._dynamics.between(value, end, share)
            surprise += abs(share) * self._notes[other].surprise
            age_s = min(age_s, abs(stamp_s - self._stamps[other]))
            unknown_s = age_s / 2
        # A source that repeats its last value may just not have a newer one.
        held_s = self._stamps[base] - note.since_s
        stuck = (before or 0.0) > self._dynamics.stops_from
        missed = HELD_MARGIN * (before or 0.0) * held_s * (stuck or held_s <= self._max_age_s)
        missed += rate * unknown_s + self._dynamics.usual_acceleration * age_s**2 / 2
        return value, math.hypot(max(rates, default=0) * self._timing_sigma_s, missed / 2, surprise)

    def _before(self, base: int, stamp_s: float) -> int | None:
        """Find the sample to extrapolate from. One as far back as the step ahead adds no noise."""
        ahead_s = stamp_s - self._stamps[base]
        if not self._dynamics.extrapolate or ahead_s <= 0:
            return None
        index = bisect_right(self._stamps, self._stamps[base] - max(ahead_s, 1e-3)) - 1
        near = index >= 0 and self._stamps[base] - self._stamps[index] <= 2 * self._max_age_s
        return index if near else None

    def _rate(self, base: int, value: Value, from_s: float, way: int) -> float | None:
        """Return the rate of change just before `from_s`, or just after it."""
        index = bisect_right(self._stamps, from_s + way * RATE_BASELINE_S) - (way < 0)
        index = min(max(index, 0), len(self._stamps) - 1)
        while index != base and self._values[index] is None:
            index += 1 if index < base else -1
        span_s = way * (self._stamps[index] - min(from_s, self._stamps[base]))
        if span_s <= 0 or (other := self._values[index]) is None:
            return None
        change = self._dynamics.distance(value, other) - 1.5 * self._notes[base].step
        return max(change, 0.0) / max(span_s, RATE_BASELINE_S / 5)

    def _surprise(self, stamp_s: float, value: Value, step: float) -> float:
        """Return the sigma that a sample's departure from the last ones adds, or inf if too far."""
        limits, believed = self._dynamics, self._believed
        if limits.noise == math.inf:
            return 0.0
        if not believed or stamp_s - believed[-1][0] > LONGEST_DOUBT_S:
            self._believed = deque([(stamp_s, value)])
            return 0.0
        (first_s, first), (last_s, last) = believed[0], believed[-1]
        gap_s, span_s = max(abs(stamp_s - last_s), 1e-3), last_s - first_s
        rate, expected = limits.most_rate, value
        if span_s >= RATE_BASELINE_S:
            rate = limits.distance(first, last) / span_s + limits.most_acceleration * gap_s
            expected = limits.between(first, last, (stamp_s - first_s) / span_s)
        if limits.distance(last, value) > 3 * limits.noise + 2 * step + rate * gap_s:
            if len(believed) == 1:  # either of two may be the wrong one
                self._values[bisect_right(self._stamps, last_s) - 1] = None
                believed[0] = stamp_s, value
            return math.inf
        if stamp_s > last_s:
            believed.append((stamp_s, value))
            while stamp_s - believed[1][0] >= RATE_BASELINE_S:
                believed.popleft()
        departure = max(limits.distance(expected, value) - 2 * step, 0.0)
        sigma = departure / 2 if departure > max(limits.noise, 4 * self._jitter) else 0.0
        if span_s >= RATE_BASELINE_S:
            pace = min(max(gap_s, 0.1), 0.3)
            self._jitter += (min(departure, 2 * limits.noise) - self._jitter) * pace
        if sigma > self._surprised[1] or abs(stamp_s - self._surprised[0]) > LONGEST_DOUBT_S:
            self._surprised = stamp_s, sigma
        return self._surprised[1]
