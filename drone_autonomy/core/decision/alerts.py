"""Targets to alerts: one alert a target, revised sparingly, at a rate that a radio can carry."""

import math
from collections.abc import Collection, Iterable
from heapq import nlargest, nsmallest
from operator import attrgetter

from drone_autonomy.core.decision.input_state import InputState
from drone_autonomy.core.decision.refresh import Refresher
from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.rules.machine import Asked, Stage
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Alert, Priority

TARGET_OVERDRAFT = 10
"""How far past the allowance the alerts of the drone's own targets can go."""

_WEIGHT = attrgetter("weight")


class Alerts:
    """Every target that has an alert. New alerts beyond the allowance wait, and go best first."""

    def __init__(
        self, settings: DecisionSettings, inputs: InputState, flight: str, restored: Iterable[Alert]
    ) -> None:
        self.sent: dict[str, Target] = {}
        """By the alert's id."""
        self._settings = settings
        self._inputs = inputs
        self._prefix = f"{flight}-" if flight else ""
        self._allowance = float(settings.alerts_per_minute)
        self._refresher = Refresher()
        self._waiting: dict[Priority, dict[Target, None]] = {each: {} for each in Priority}
        self._search = ""
        self._cut: list[Target] = []
        self._changed: dict[Target, None] = {}
        self._unclaimed: dict[Target, None] = {}
        """Those with no search id, since no station has been heard since they were raised."""

        latest = {alert.id: alert for alert in sorted(restored, key=attrgetter("revision"))}
        numbers = (name.removeprefix(self._prefix) for name in latest)
        self._count = max((int(number) for number in numbers if number.isdecimal()), default=0)
        for alert in sorted(latest.values(), key=attrgetter("raised_s")):
            each = Target.restored(alert)
            if alert.revision:
                self.sent[alert.id] = each
            else:
                self._waiting[alert.priority][each] = None
            if not alert.search:
                self._unclaimed[each] = None
            if alert.deadline_s is not None:
                self.note(each)

    @property
    def targets(self) -> list[Target]:
        return [*self.sent.values(), *(each for held in self._waiting.values() for each in held)]

    def note(self, candidate: Target) -> None:
        """Have a target's alert sent at the end of this step, once however often it changes."""
        self._changed[candidate] = None

    def elapse(self, elapsed_s: float) -> None:
        most = self._settings.alerts_per_minute
        self._allowance = min(self._allowance + elapsed_s * most / 60, most)

    def review(self, seen: Iterable[Target]) -> None:
        """Bring the alerts of what is in view, or has just left it, up to date."""
        for candidate in self._refresher.due(seen, self._inputs.clock_s):
            self.note(candidate)

    def join(self, search: str) -> list[Target]:
        """Adopt the station's search id. Give the targets that belong to another search."""
        left = []
        if search != self._search:
            self._search = search
            left = [each for each in self.targets if each.search not in ("", search)]
        for candidate in self._unclaimed:
            candidate.search = search
            self.note(candidate)
        self._unclaimed = {}
        return left

    def send(self, target: Target | None, *, awaited: bool) -> tuple[list[Alert], list[Alert]]:
        """Give the revisions to send now, and the new alerts that must wait."""
        changed, self._changed = sorted(self._changed, key=_WEIGHT, reverse=True), {}
        due, new = [], []
        for candidate in changed:
            if candidate.alert and candidate.alert.revision:
                due.append(candidate)
            elif candidate.asked is Asked.OPEN:
                for held in self._waiting.values():
                    held.pop(candidate, None)
                self._waiting[candidate.priority][candidate] = None
                new.append(candidate)
        due += self._admit(target, [each for each in new if each.sighting is None])
        self._cut_backlog()
        deadline_s = None
        if target and awaited:
            waited_s = self._inputs.clock_s - target.asked_s
            deadline_s = self._inputs.now_s + self._settings.answer_timeout_s - waited_s
        due.sort(key=_WEIGHT, reverse=True)
        sent = [self._revise(each, 1, deadline_s if each is target else None) for each in due]
        held_back = (each for each in new if each in self._waiting[each.priority])
        return sent, [self._revise(each, 0, None) for each in held_back]

    def finish(self) -> None:
        """Let everything go that was waiting for its turn."""
        self._allowance = math.inf
        self._changed.update(dict.fromkeys(self._refresher.behind()))

    def trim(self, keep: Collection[Target]) -> list[Target]:
        """Forget what was sent and is over the limit: closed alerts first, then the weakest."""
        most, cut, self._cut = self._settings.max_alerts, self._cut, []
        cut = [each for each in cut if each not in keep]
        if len(self.sent) <= most:
            return cut

        def worth(each: Target) -> tuple[bool, bool, bool, tuple[int, float]]:
            in_use = each in keep or each.stage in (Stage.TARGET, Stage.QUEUED)
            return in_use, each.confirmed, each.asked is Asked.OPEN, each.weight

        excess = len(self.sent) - most + most // 50  # so that this is seldom done
        forgotten = nsmallest(excess, self.sent.values(), key=worth)
        self.forget(forgotten)
        return cut + forgotten

    def forget(self, targets: Collection[Target]) -> None:
        self._refresher.forget(targets)
        for each in targets:
            self.sent.pop(each.alert.id if each.alert else "", None)
            for pending in (self._waiting[each.priority], self._unclaimed, self._changed):
                pending.pop(each, None)

    def _admit(self, target: Target | None, notices: list[Target]) -> list[Target]:
        """Ration new alerts. Low ones leave half the allowance, so a flood cannot hide a person."""
        admitted = list(notices)
        if target and target in self._waiting[target.priority] and self._room(-TARGET_OVERDRAFT):
            admitted.append(target)
            self._allowance -= 1
        for each in admitted:
            del self._waiting[each.priority][each]
        for priority, held in reversed(self._waiting.items()):
            reserve = self._settings.alerts_per_minute // 2 if priority is Priority.LOW else 0
            if held and (room := self._room(reserve)):
                for each in nlargest(room, held, key=_WEIGHT):
                    del held[each]
                    admitted.append(each)
                    self._allowance -= 1
        return admitted

    def _room(self, reserve: int) -> int:
        return int(min(max(self._allowance - reserve, 0), self._settings.max_alerts * 2))

    def _cut_backlog(self) -> None:
        """In an endless flood, leave the weakest low alerts to the log of decisions."""
        low = self._waiting[Priority.LOW]
        if (excess := len(low) - self._settings.max_alerts) > 0:
            weakest = nsmallest(excess, low, key=_WEIGHT)
            self.forget(weakest)
            for each in weakest:
                each.alert = None
            self._cut += weakest

    def _revise(self, candidate: Target, step: int, deadline_s: float | None) -> Alert:
        last = candidate.alert
        if last is None:
            self._count += 1
            candidate.search = self._inputs.supervision.search if self._inputs.linked else ""
            if not candidate.search:
                self._unclaimed[candidate] = None
        name, revision = (last.id, last.revision) if last else (f"{self._prefix}{self._count}", 0)
        alert = candidate.revised(name, revision + step, self._inputs.now_s, deadline_s)
        candidate.alert = alert
        if step:
            self.sent[name] = candidate
        return alert
