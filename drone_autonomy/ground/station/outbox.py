"""Answers on their way: held for undo, then sent until the drone acknowledges them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.core.types.decisions import Receipt, Verdict
from drone_autonomy.ground.station.records import Reply, ReplyStatus, Report

UNDER_WAY = (ReplyStatus.HELD, ReplyStatus.SENDING)


class Outbox:
    """Every answer of this search. `save` gets each change before it takes effect."""

    def __init__(
        self, settings: FleetSettings, replies: Iterable[Reply], save: Callable[..., None]
    ) -> None:
        self._settings = settings
        self._save = save
        self._sent_s: dict[str, float] = {}
        self.replies = {reply.id: reply for reply in sorted(replies, key=lambda r: r.given_s)}
        self.under_way = {id_: r for id_, r in self.replies.items() if r.status in UNDER_WAY}

    def put(self, *replies: Reply) -> None:
        self._save(*replies)
        for reply in replies:
            self.replies[reply.id] = reply
            if reply.status in UNDER_WAY:
                self.under_way[reply.id] = reply
            else:
                self.under_way.pop(reply.id, None)
                self._sent_s.pop(reply.id, None)

    def verdicts(self) -> dict[str, Verdict]:
        """Return, by report, the confirmations and rejections that are under way."""
        return {reply.report: reply.verdict for reply in self.under_way.values() if reply.closes}

    def undo(self, action: str) -> Receipt:
        """Take back a key press, provided that no drone can have heard of it."""
        replies = [reply for reply in self.replies.values() if reply.action == action]
        if not replies or any(
            r.status not in (ReplyStatus.HELD, ReplyStatus.UNDONE) for r in replies
        ):
            return Receipt(accepted=False, message="Too late to undo: the answer has been sent.")
        self.put(*(replace(reply, status=ReplyStatus.UNDONE) for reply in replies))
        return Receipt(accepted=True, message="Undone.")

    def due(
        self, now_s: float, reports: Mapping[str, Report], linked: Collection[str]
    ) -> list[Reply]:
        """Return the answers to send now, and drop those that have gone stale."""
        due = []
        for reply in list(self.under_way.values()):
            if reason := self._stale(reply, reports.get(reply.report), now_s):
                self.put(replace(reply, status=ReplyStatus.DROPPED, message=reason))
            elif reply.drone in linked and self._ready(reply, now_s):
                if reply.status is ReplyStatus.HELD:
                    self.put(replace(reply, status=ReplyStatus.SENDING))
                self._sent_s[reply.id] = now_s
                due.append(reply)
        return due

    def _ready(self, reply: Reply, now_s: float) -> bool:
        if reply.id in self._sent_s:
            return now_s - self._sent_s[reply.id] >= self._settings.resend_s
        # The clock may have been set back across a restart.
        held = 0 <= now_s - reply.given_s < self._settings.undo_s
        return not held or reply.verdict is Verdict.MORE_IMAGERY

    def _stale(self, reply: Reply, report: Report | None, now_s: float) -> str:
        if not reply.closes:
            waited_s = now_s - reply.given_s - self._settings.undo_s
            expired = waited_s > self._settings.manoeuvre_expiry_s
            return "the drone did not acknowledge it in time" if expired else ""
        if reply.status is ReplyStatus.HELD and report and overtaken(reply, report):
            return "the alert became more urgent, so look again"
        return ""


def overtaken(reply: Reply, report: Report) -> bool:
    """Tell whether an answer would dismiss news that the operator has not seen."""
    dismisses = reply.verdict is Verdict.REJECT or report.alert.sighting is None
    return dismisses and reply.revision < report.news
