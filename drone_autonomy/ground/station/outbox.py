"""Answers on their way: held for undo, then sent until the drone acknowledges them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.core.types.decisions import Verdict
from drone_autonomy.ground.station.records import Reply, ReplyStatus, Report

UNDER_WAY = (ReplyStatus.HELD, ReplyStatus.SENDING)
WITHDRAWN = (ReplyStatus.UNDONE, ReplyStatus.DROPPED)


class Outbox:
    """Every answer of this search. `save` gets each change before it takes effect."""

    def __init__(
        self, settings: FleetSettings, replies: Iterable[Reply], save: Callable[..., None]
    ) -> None:
        self._settings = settings
        self._save = save
        self._sent_s: dict[str, float] = {}
        self.replies: dict[str, Reply] = {}
        self._by_report = defaultdict[str, dict[str, Reply]](dict)
        self._under_way = defaultdict[str, dict[str, Reply]](dict)
        self._manoeuvres: dict[str, Reply] = {}
        for reply in sorted(replies, key=lambda reply: reply.given_s):
            self._index(reply)

    def put(self, *replies: Reply) -> None:
        self._save(*replies)
        for reply in replies:
            self._index(reply)

    def under_way(self, drone: str) -> list[Reply]:
        return list(self._under_way.get(drone, {}).values())

    def to(self, report: str) -> list[Reply]:
        """Return the answers to one report, the oldest first."""
        return list(self._by_report.get(report, {}).values())

    def answering(self, report: str) -> Reply | None:
        """Return the confirmation or rejection of a report that is under way."""
        return next((r for r in self.to(report) if r.closes and r.status in UNDER_WAY), None)

    def last_verdict(self, report: str) -> Reply | None:
        """Return the last confirmation or rejection of a report that was not withdrawn."""
        given = (r for r in reversed(self.to(report)) if r.closes and r.status not in WITHDRAWN)
        return next(given, None)

    def is_unanswered(self, report: Report) -> bool:
        return report.open and self.answering(report.id) is None

    def is_releasing(self, report: str) -> bool:
        return any(r.verdict is Verdict.RELEASE and r.status in UNDER_WAY for r in self.to(report))

    def withdraw(self, replies: Iterable[Reply]) -> None:
        """Stop sending these answers."""
        self.put(*(replace(r, status=ReplyStatus.UNDONE) for r in replies if r.status in UNDER_WAY))

    def due(self, now_s: float, drone: str) -> list[Reply]:
        """Return the answers to send to a drone that is linked."""
        due = [reply for reply in self.under_way(drone) if self._ready(reply, now_s)]
        self._sent_s.update((reply.id, now_s) for reply in due)
        if held := [reply for reply in due if reply.status is ReplyStatus.HELD]:
            self.put(*(replace(reply, status=ReplyStatus.SENDING) for reply in held))
        return due

    def drop_expired(self, now_s: float) -> None:
        """Drop the old orders to move, which the operator has forgotten."""
        since_s = now_s - self._settings.undo_s - self._settings.manoeuvre_expiry_s
        for reply in [reply for reply in self._manoeuvres.values() if reply.given_s < since_s]:
            self._drop(reply, "it did not acknowledge in time")

    def drop_overtaken(self, report: Report) -> None:
        reply = self.answering(report.id)
        if reply and reply.status is ReplyStatus.HELD and overtaken(reply, report):
            self._drop(reply, "it became more urgent, so look again")

    def _drop(self, reply: Reply, reason: str) -> None:
        self.put(replace(reply, status=ReplyStatus.DROPPED, message=reason))

    def _index(self, reply: Reply) -> None:
        self.replies[reply.id] = self._by_report[reply.report][reply.id] = reply
        if reply.status in UNDER_WAY:
            self._under_way[reply.drone][reply.id] = reply
            if not reply.closes:
                self._manoeuvres[reply.id] = reply
        else:
            for index in (self._under_way[reply.drone], self._manoeuvres, self._sent_s):
                index.pop(reply.id, None)

    def _ready(self, reply: Reply, now_s: float) -> bool:
        if reply.id in self._sent_s:
            return now_s - self._sent_s[reply.id] >= self._settings.resend_s
        # The clock may have been set back across a restart.
        held = 0 <= now_s - reply.given_s < self._settings.undo_s
        return not held or reply.verdict is Verdict.MORE_IMAGERY


def overtaken(reply: Reply, report: Report) -> bool:
    """Tell whether an answer would dismiss news that the operator has not seen."""
    dismisses = reply.verdict is Verdict.REJECT or report.alert.sighting is None
    return dismisses and reply.revision < report.news
