"""Cases to alerts: one alert a case, revised sparingly, at a rate that a radio can carry."""

from collections.abc import Iterable

from drone_autonomy.core.decision.target import Case
from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.rules.machine import Asked, Stage
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Alert, Priority
from drone_autonomy.core.types.detections import Posture

REFRESH_PERIOD_S = 3.0
"""Over all alerts together, since each revision carries its pictures."""
REFRESH_DISTANCE_M = 5.0
REFRESH_SCORE = 0.15
TARGET_OVERDRAFT = 10
"""How far past the allowance the alerts of the drone's own targets can go."""


class Alerts:
    """Every case that has an alert, by the alert's id."""

    def __init__(self, settings: DecisionSettings, flight: str, restored: Iterable[Alert]) -> None:
        latest = {alert.id: alert for alert in sorted(restored, key=lambda old: old.revision)}
        self.cases = {name: Case.restored(alert) for name, alert in latest.items()}
        self._settings = settings
        self._prefix = f"{flight}-" if flight else ""
        numbers = (name.removeprefix(self._prefix) for name in self.cases)
        self._count = max((int(number) for number in numbers if number.isdecimal()), default=0)
        self._allowance = float(settings.alerts_per_minute)
        self._since_refresh_s = 0.0
        self._changed = {case: None for case in self.cases.values() if _has_deadline(case)}

    def note(self, case: Case) -> None:
        """Have a case's alert sent at the end of this step, once however often it changes."""
        self._changed[case] = None

    def elapse(self, elapsed_s: float) -> None:
        most = self._settings.alerts_per_minute
        self._allowance = min(self._allowance + elapsed_s * most / 60, most)
        self._since_refresh_s += elapsed_s

    def review(self, seen: Iterable[Case]) -> None:
        """Bring the alerts of what is in view up to date, and retry those that were held back."""
        outdated = []
        for case in seen:
            if case.asked is not Asked.OPEN:
                continue
            sent = case.alert
            if not sent or (case.unsent and not sent.pictures) or (case.place and not sent.place):
                case.renew_picture()
                self.note(case)
            elif self._since_refresh_s >= REFRESH_PERIOD_S and _is_outdated(case, sent):
                outdated.append((sent.updated_s, case))
        if outdated:
            _, oldest = min(outdated, key=lambda entry: entry[0])
            self._since_refresh_s = 0.0
            # The first picture often shows someone half out of the frame. But once the operator has
            # asked for more, what they have seen stays, for them to compare.
            if oldest.alert and oldest.score > oldest.alert.score and oldest.verdict is None:
                oldest.renew_picture()
            self.note(oldest)

    def send(self, now_s: float, clock_s: float, waiting: Case | None) -> tuple[Alert, ...]:
        """Give the new revisions. `waiting` is the case that the drone holds for, if any."""
        changed, self._changed = self._changed, {}
        sent = []
        for case in sorted(changed, key=lambda case: case.weight, reverse=True):
            if case.alert or (case.asked is Asked.OPEN and self._admit(case)):
                left_s = self._settings.answer_timeout_s - (clock_s - case.asked_s)
                case.alert = self._revise(case, now_s, now_s + left_s if case is waiting else None)
                self.cases[case.alert.id] = case
                sent.append(case.alert)
        return tuple(sent)

    def trim(self, keep: Iterable[Case]) -> list[Case]:
        """Forget what is over the limit: closed alerts first, then the weakest."""
        excess = len(self.cases) - self._settings.max_alerts
        if excess <= 0:
            return []
        kept = set(keep)

        def worth(name: str) -> tuple[bool, bool, tuple[int, float]]:
            case = self.cases[name]
            in_use = case in kept or case.stage in (Stage.TARGET, Stage.QUEUED)
            return in_use, case.asked is Asked.OPEN, case.weight

        return [self.cases.pop(name) for name in sorted(self.cases, key=worth)[:excess]]

    def _admit(self, case: Case) -> bool:
        """Ration new alerts. Low ones leave half the allowance, so a flood cannot hide a person."""
        if case.sighting is None:
            return True
        reserve = self._settings.alerts_per_minute // 2 if case.priority is Priority.LOW else 0
        reserve = -TARGET_OVERDRAFT if case.stage is Stage.TARGET else reserve
        if self._allowance < reserve + 1:
            return False
        self._allowance -= 1
        return True

    def _revise(self, case: Case, now_s: float, deadline_s: float | None) -> Alert:
        last = case.alert
        self._count += last is None
        return Alert(
            id=last.id if last else f"{self._prefix}{self._count}",
            revision=last.revision + 1 if last else 1,
            raised_s=last.raised_s if last else now_s,
            updated_s=now_s,
            rule=case.rule,
            priority=case.priority,
            reason=case.reason,
            open=case.asked is Asked.OPEN,
            sighting=case.sighting,
            score=case.score,
            uncertainty=case.uncertainty,
            posture=case.posture,
            place=case.place,
            deadline_s=deadline_s,
            provisional=case.provisional,
            verdict=case.verdict,
            pictures=case.pictures,
            run=case.run,
            released=case.released,
        )


def _has_deadline(case: Case) -> bool:
    return case.alert is not None and case.alert.deadline_s is not None


def _is_outdated(case: Case, sent: Alert) -> bool:
    if case.posture not in (sent.posture, Posture.PERSON):
        return True
    if case.place and sent.place:
        moved_m = distance_m(case.place.position, sent.place.position)
        if moved_m > max(REFRESH_DISTANCE_M, case.place.error_m):
            return True
    return abs(case.score - sent.score) >= REFRESH_SCORE
