"""The operator's key presses. Each gives a verdict in the record, and answers to the drones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from drone_autonomy.core.types.decisions import Receipt, Verdict
from drone_autonomy.ground.search.finds import FindVerdict, FindView
from drone_autonomy.ground.station.drone import Drone
from drone_autonomy.ground.station.outbox import overtaken
from drone_autonomy.ground.station.records import Reply, ReplyStatus, Report
from drone_autonomy.ground.station.state import StationState

DONE = Receipt(accepted=True, message="")


@dataclass(frozen=True)
class KeyPress:
    """An answer to exactly what the operator had on the screen."""

    action: str
    """Names the press, so that repeating it changes nothing."""
    verdict: Verdict | FindVerdict
    seen: Mapping[str, int] = field(default_factory=dict)
    """The revision of each report."""
    operator: str = ""
    note: str = ""
    views: Sequence[str] = ()
    """The find's views, if it has others than those of the reports."""
    changes_verdict: bool = False
    """The operator saw that it had a verdict, and means to replace it."""


class _Pressed(NamedTuple):
    press: KeyPress
    before: list[FindView]
    replies: list[str]


class AnswerHandler:
    """Acts on each key press once, and can take it back."""

    def __init__(self, state: StationState) -> None:
        self._reports, self._drones, self._outbox, self._finds = state
        self._pressed: dict[str, _Pressed] = {}
        self._undone: dict[str, Receipt] = {}

    def answer(self, press: KeyPress, now_s: float) -> Receipt:
        if press.action in self._pressed or f"{press.action}/0" in self._outbox.replies:
            return DONE
        verdict, (views, reports) = press.verdict, self._subjects(press)
        if not views and not reports:
            return Receipt(accepted=False, message=self._why_not(press))
        replies = [
            Reply(
                id=f"{press.action}/{index}",
                action=press.action,
                drone=report.drone,
                alert=report.alert.id,
                revision=press.seen[report.id],
                priority=report.alert.priority,
                verdict=Verdict(verdict.value),
                operator=press.operator,
                note=press.note,
                given_s=now_s,
            )
            for index, report in enumerate(reports)
        ]
        if any(map(overtaken, replies, reports)):
            return Receipt(accepted=False, message="It just became more urgent. Look again.")
        # The record comes first: a crash between the two leaves the alert to be asked again.
        if views:
            ids = [view.id for view in views]
            self._finds.judge(ids, FindVerdict(verdict.value), press.operator, press.note)
        for reply in replies:
            if reply.closes and (replaced := self._outbox.answering(reply.report)):
                self._outbox.withdraw([replaced])
        self._outbox.put(*replies)
        self._pressed[press.action] = _Pressed(press, views, [reply.id for reply in replies])
        return DONE

    def undo(self, action: str) -> Receipt:
        """Take back one press, and say if a drone has already acted on it."""
        if action not in self._undone:
            self._undone[action] = self._undo(action)
        return self._undone[action]

    def _undo(self, action: str) -> Receipt:
        if action not in self._pressed:
            return Receipt(accepted=False, message="that can no longer be undone.")
        press, before, reply_ids = self._pressed[action]
        replies = [self._outbox.replies[id_] for id_ in reply_ids]
        heard = (ReplyStatus.SENDING, ReplyStatus.ACCEPTED)
        told = " and ".join(sorted({reply.drone for reply in replies if reply.status in heard}))
        if told and not before:
            return Receipt(accepted=False, message=f"too late to undo, as {told} has been told.")
        reviews = [view.review for each in before if (view := self._finds.view(each.id))]
        given = press.verdict.value, press.operator
        if any(review and (review.verdict.value, review.operator) != given for review in reviews):
            return Receipt(accepted=False, message="not undone, as it has a later verdict.")
        self._outbox.withdraw(replies)
        for review in {view.review for view in before}:
            ids = [view.id for view in before if view.review == review]
            if review:
                self._finds.judge(ids, review.verdict, review.operator, review.note)
            else:
                self._finds.judge(ids, None, press.operator)
        if told:
            return Receipt(accepted=True, message=f"undone, but {told} was told. Answer again.")
        return Receipt(accepted=True, message="undone.")

    def _subjects(self, press: KeyPress) -> tuple[list[FindView], list[Report]]:
        """Return the views that a press judges, and the reports that it answers."""
        reports = [self._reports[id_] for id_ in press.seen if id_ in self._reports]
        asking = [report for report in reports if self._outbox.is_unanswered(report)]
        if press.verdict is Verdict.RELEASE:
            return [], [report for report in reports if not self._outbox.is_releasing(report.id)]
        if press.verdict is Verdict.MORE_IMAGERY:
            return [], sorted(asking, key=self._can_look)[-1:]
        seen = list(filter(None, map(self._finds.view, press.views or press.seen)))
        # A verdict on a new view leaves those on the find's earlier views as they are.
        ids = {report.id for report in asking}
        views = [v for v in seen if v.verdict in (None, FindVerdict.FLAG) or v.id in ids]
        views = views or (seen if press.changes_verdict else [])
        ids.update(view.id for view in views)
        tells = press.verdict is not FindVerdict.FLAG
        return views, [report for report in reports if tells and report.id in ids]

    def _why_not(self, press: KeyPress) -> str:
        if press.verdict is Verdict.RELEASE:
            return "The release is already on its way."
        find = next(filter(None, map(self._finds.find_of, press.views or press.seen)), None)
        if find is None or find.review is None:
            return "That has already been answered."
        by = f" by {find.review.operator}" if find.review.operator else ""
        return f"{find.name} was already {find.status.value}{by}. Your answer was not taken."

    def _can_look(self, report: Report) -> tuple[bool, bool, float]:
        drone = self._drones.get(report.drone, Drone(report.drone))
        return drone.linked, drone.attention(report.alert.id) is not None, report.alert.score
