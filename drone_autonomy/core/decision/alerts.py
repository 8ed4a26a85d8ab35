"""Targets to alerts: one alert a target, revised sparingly, at a rate that a radio can carry."""

from collections.abc import Iterable

from drone_autonomy.core.decision.target import Target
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
    """Every target that has an alert, by the alert's id."""

    def __init__(self, settings: DecisionSettings, flight: str, restored: Iterable[Alert]) -> None:
        latest = {alert.id: alert for alert in sorted(restored, key=lambda old: old.revision)}
        self.targets = {name: Target.restored(alert) for name, alert in latest.items()}
        self._settings = settings
        self._prefix = f"{flight}-" if flight else ""
        numbers = (name.removeprefix(self._prefix) for name in self.targets)
        self._count = max((int(number) for number in numbers if number.isdecimal()), default=0)
        self._allowance = float(settings.alerts_per_minute)
        self._since_refresh_s = 0.0
        self._changed = {
            candidate: None for candidate in self.targets.values() if _has_deadline(candidate)
        }

    def note(self, candidate: Target) -> None:
        """Have a target's alert sent at the end of this step, once however often it changes."""
        self._changed[candidate] = None

    def elapse(self, elapsed_s: float) -> None:
        most = self._settings.alerts_per_minute
        self._allowance = min(self._allowance + elapsed_s * most / 60, most)
        self._since_refresh_s += elapsed_s

    def review(self, seen: Iterable[Target]) -> None:
        """Bring the alerts of what is in view up to date, and retry those that were held back."""
        outdated = []
        for candidate in seen:
            if candidate.asked is not Asked.OPEN:
                continue
            sent = candidate.alert
            if (
                not sent
                or (candidate.unsent and not sent.pictures)
                or (candidate.place and not sent.place)
            ):
                candidate.renew_picture()
                self.note(candidate)
            elif self._since_refresh_s >= REFRESH_PERIOD_S and _is_outdated(candidate, sent):
                outdated.append((sent.updated_s, candidate))
        if outdated:
            _, oldest = min(outdated, key=lambda entry: entry[0])
            self._since_refresh_s = 0.0
            # The first picture often shows someone half out of the frame. But once the operator has
            # asked for more, what they have seen stays, for them to compare.
            if oldest.alert and oldest.score > oldest.alert.score and oldest.verdict is None:
                oldest.renew_picture()
            self.note(oldest)

    def send(self, now_s: float, clock_s: float, waiting: Target | None) -> tuple[Alert, ...]:
        """Give the new revisions. `waiting` is the target that the drone holds for, if any."""
        changed, self._changed = self._changed, {}
        sent = []
        for candidate in sorted(changed, key=lambda candidate: candidate.weight, reverse=True):
            if candidate.alert or (candidate.asked is Asked.OPEN and self._admit(candidate)):
                left_s = self._settings.answer_timeout_s - (clock_s - candidate.asked_s)
                candidate.alert = self._revise(
                    candidate, now_s, now_s + left_s if candidate is waiting else None
                )
                self.targets[candidate.alert.id] = candidate
                sent.append(candidate.alert)
        return tuple(sent)

    def trim(self, keep: Iterable[Target]) -> list[Target]:
        """Forget what is over the limit: closed alerts first, then the weakest."""
        excess = len(self.targets) - self._settings.max_alerts
        if excess <= 0:
            return []
        kept = set(keep)

        def worth(name: str) -> tuple[bool, bool, tuple[int, float]]:
            candidate = self.targets[name]
            in_use = candidate in kept or candidate.stage in (Stage.TARGET, Stage.QUEUED)
            return in_use, candidate.asked is Asked.OPEN, candidate.weight

        return [self.targets.pop(name) for name in sorted(self.targets, key=worth)[:excess]]

    def _admit(self, candidate: Target) -> bool:
        """Ration new alerts. Low ones leave half the allowance, so a flood cannot hide a person."""
        if candidate.sighting is None:
            return True
        reserve = self._settings.alerts_per_minute // 2 if candidate.priority is Priority.LOW else 0
        reserve = -TARGET_OVERDRAFT if candidate.stage is Stage.TARGET else reserve
        if self._allowance < reserve + 1:
            return False
        self._allowance -= 1
        return True

    def _revise(self, candidate: Target, now_s: float, deadline_s: float | None) -> Alert:
        last = candidate.alert
        self._count += last is None
        return Alert(
            id=last.id if last else f"{self._prefix}{self._count}",
            revision=last.revision + 1 if last else 1,
            raised_s=last.raised_s if last else now_s,
            updated_s=now_s,
            rule=candidate.rule,
            priority=candidate.priority,
            reason=candidate.reason,
            open=candidate.asked is Asked.OPEN,
            sighting=candidate.sighting,
            score=candidate.score,
            uncertainty=candidate.uncertainty,
            posture=candidate.posture,
            place=candidate.place,
            deadline_s=deadline_s,
            provisional=candidate.provisional,
            verdict=candidate.verdict,
            pictures=candidate.pictures,
            run=candidate.run,
            released=candidate.released,
        )


def _has_deadline(candidate: Target) -> bool:
    return candidate.alert is not None and candidate.alert.deadline_s is not None


def _is_outdated(candidate: Target, sent: Alert) -> bool:
    if candidate.posture not in (sent.posture, Posture.PERSON):
        return True
    if candidate.place and sent.place:
        moved_m = distance_m(candidate.place.position, sent.place.position)
        if moved_m > max(REFRESH_DISTANCE_M, candidate.place.error_m):
            return True
    return abs(candidate.score - sent.score) >= REFRESH_SCORE
