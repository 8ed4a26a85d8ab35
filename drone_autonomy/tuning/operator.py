"""A simulated operator, who takes one alert at a time, is slow, and is sometimes wrong."""

import math
import random
from collections.abc import Iterable, Iterator

from drone_autonomy.tuning.tapes import Tape
from drone_autonomy.values.decisions import Alert, Answer, Priority, Verdict

MEDIAN_S, SPREAD = 8.0, 0.8
"""Answers take a log-normal time: one in twenty takes over 30 s."""
WRONG_SHARE = 0.05


class Operator:
    """Works through the open alerts, the most urgent first, and releases whom they confirm.

    Their luck is drawn from the flight and the subject, so it is the same under any settings.
    """

    def __init__(self, tape: Tape) -> None:
        self._tape = tape
        self._open: dict[str, Alert] = {}
        self._in_hand: tuple[float, Answer] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._open or self._in_hand)

    def hear(self, alerts: Iterable[Alert]) -> None:
        for alert in alerts:
            if alert.open and alert.sighting is not None:
                self._open[alert.id] = alert
            else:
                self._open.pop(alert.id, None)

    def answers(self, now_s: float) -> Iterator[Answer]:
        if self._in_hand and now_s >= self._in_hand[0]:
            answer, self._in_hand = self._in_hand[1], None
            self._open.pop(answer.alert, None)
            yield answer
            if answer.verdict is Verdict.CONFIRM:
                yield Answer(answer.alert, Verdict.RELEASE)
        if self._open and not self._in_hand:
            self._in_hand = self._take_up(max(self._open.values(), key=_urgency), now_s)

    def _take_up(self, alert: Alert, now_s: float) -> tuple[float, Answer]:
        person = self._tape.people[alert.run, alert.sighting or 0]
        subject = f"sighting {alert.sighting}" if person is None else f"person {person}"
        luck = random.Random(f"{self._tape.name}, {subject}")
        confirms = (person is not None) != (luck.random() < WRONG_SHARE)
        due_s = now_s + luck.lognormvariate(math.log(MEDIAN_S), SPREAD)
        return due_s, Answer(alert.id, Verdict.CONFIRM if confirms else Verdict.REJECT)


def _urgency(alert: Alert) -> tuple[int, float]:
    return list(Priority).index(alert.priority), alert.score
