"""Sorts the operator's answers: new and changed ones go to the rules; resent and stale do not."""

from collections.abc import Callable

from drone_autonomy.core.decision.alerts import Alerts
from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.rules.machine import Asked
from drone_autonomy.core.types.decisions import Answer, Receipt, Verdict

MAX_RECEIPTS = 4096

Obey = Callable[[Answer, Target], str]
"""Acts on an answer, and says what became of it."""


class Answers:
    """Gives each answer one receipt, however often it arrives."""

    def __init__(self, alerts: Alerts) -> None:
        self._alerts = alerts
        self._receipts: dict[tuple[str, str, Verdict], Receipt] = {}

    def take(self, answer: Answer, obey: Obey) -> Receipt:
        key = answer.id, answer.alert, answer.verdict
        receipt = self._receipts.get(key) or self._judge(answer, obey)
        if answer.id:
            self._receipts[key] = receipt
            if len(self._receipts) > MAX_RECEIPTS:
                del self._receipts[next(iter(self._receipts))]
        return receipt

    def _judge(self, answer: Answer, obey: Obey) -> Receipt:
        candidate, verdict = self._alerts.sent.get(answer.alert), answer.verdict
        if candidate is None:
            return Receipt(accepted=False, message=f"There is no alert {answer.alert!r}.")
        if verdict is Verdict.RELEASE and candidate.released:
            return Receipt(accepted=True, message="It was already released.")
        if candidate.asked is Asked.CLOSED and not _changes_anything(verdict, candidate):
            outcome = "confirmed" if candidate.confirmed else "rejected"
            return Receipt(
                accepted=verdict is candidate.verdict, message=f"It was already {outcome}."
            )
        seen = answer.seen_priority or candidate.priority
        if verdict is Verdict.REJECT and candidate.priority.rank > seen.rank:
            return Receipt(accepted=False, message="It has become more urgent since. Look again.")
        if candidate.sighting is not None:
            return Receipt(accepted=True, message=obey(answer, candidate))
        if verdict not in (Verdict.CONFIRM, Verdict.REJECT):
            return Receipt(accepted=False, message="This alert is about the drone, not a sighting.")
        candidate.verdict, candidate.asked = verdict, Asked.CLOSED
        self._alerts.note(candidate)
        return Receipt(accepted=True, message="Acknowledged.")


def _changes_anything(verdict: Verdict, closed: Target) -> bool:
    """Let a verdict be reversed at any time, and a confirmed person be released."""
    if closed.sighting is None:
        return False
    return verdict in ((Verdict.REJECT, Verdict.RELEASE) if closed.confirmed else [Verdict.CONFIRM])
