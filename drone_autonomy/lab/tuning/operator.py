"""A simulated operator, who takes time and is sometimes wrong."""

import math
import random
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from drone_autonomy.core.types.decisions import Alert, Answer, Verdict
from drone_autonomy.lab.tuning.perception_log import PerceptionLog

MEDIAN_S, SPREAD = 8.0, 0.8
"""Answers take a log-normal time: one in twenty takes over 30 s."""
WRONG_SHARE = 0.05


class Operator:
    """Answers every alert about a sighting, and at once releases whom they confirm.

    No alert waits for another: staged flights are so busy that a queue would be all they measured.
    Luck is drawn from the flight and the subject, so it is the same under any settings.
    """

    def __init__(self, log: PerceptionLog) -> None:
        self._log = log
        self._due: dict[str, tuple[float, Verdict]] = {}

    @property
    def busy(self) -> bool:
        return bool(self._due)

    def on_alerts(self, now_s: float, alerts: Iterable[Alert]) -> None:
        for alert in alerts:
            if alert.open and alert.sighting is not None and alert.id not in self._due:
                person = self._log.people[alert.run, alert.sighting]
                subject = f"sighting {alert.sighting}" if person is None else f"person {person}"
                luck = random.Random(f"{PurePath(self._log.name).name}, {subject}")
                confirms = (person is not None) != (luck.random() < WRONG_SHARE)
                due_s = now_s + luck.lognormvariate(math.log(MEDIAN_S), SPREAD)
                self._due[alert.id] = due_s, Verdict.CONFIRM if confirms else Verdict.REJECT

    def answers(self, now_s: float) -> Iterator[Answer]:
        for alert, (due_s, verdict) in list(self._due.items()):
            if now_s >= due_s:
                del self._due[alert]
                yield Answer(alert, verdict)
                if verdict is Verdict.CONFIRM:
                    yield Answer(alert, Verdict.RELEASE)
