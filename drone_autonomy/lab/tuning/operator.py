"""How a simulated operator answers: after a while, and sometimes wrongly."""

import math
import random
from pathlib import PurePath

from drone_autonomy.core.types.decisions import Alert, Verdict
from drone_autonomy.lab.tuning.perception_log import PerceptionLog
from drone_autonomy.reports.answers import ScriptedAnswer

MEDIAN_S, SPREAD = 8.0, 0.8
"""Answers take a log-normal time: one in twenty takes over 30 s."""
WRONG_SHARE = 0.05


def simulated_answers(log: PerceptionLog, alert: Alert, now_s: float) -> list[ScriptedAnswer]:
    """Script the answer to an alert about a sighting, and the release of whoever is confirmed.

    No alert waits for another: staged flights are so busy that a queue would be all they measured.
    Luck is drawn from the flight and the subject, so it is the same under any settings.
    """
    person = log.people[alert.run, alert.sighting or 0]
    subject = f"sighting {alert.sighting}" if person is None else f"person {person}"
    luck = random.Random(f"{PurePath(log.name).name}, {subject}")
    confirms = (person is not None) != (luck.random() < WRONG_SHARE)
    due_s = now_s + luck.lognormvariate(math.log(MEDIAN_S), SPREAD)
    verdicts = (Verdict.CONFIRM, Verdict.RELEASE) if confirms else (Verdict.REJECT,)
    return [ScriptedAnswer(answer=verdict, stamp=due_s, alert=alert.id) for verdict in verdicts]
