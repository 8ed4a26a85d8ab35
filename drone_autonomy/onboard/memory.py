"""What the decision keeps in its journal: enough to resume a search, and nothing for the next."""

import time
from collections.abc import Iterable
from dataclasses import replace

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.types.decisions import Alert, Answer, Input, Outcome, Supervision
from drone_autonomy.io.journal import Journal

CLOSED_KEPT = 50
"""A ground station that was away also needs to hear which of its alerts have closed."""
RESUME_WITHIN_S = 6 * 3600
"""An older alert is of an earlier flight. Only the station of its own search hears of it again."""
UNNAMED_SEARCH = "unnamed"
"""The search of alerts that no station claimed in their time, as all of release 0.2 are."""


def worth_keeping(alerts: Iterable[Alert]) -> list[Alert]:
    """Give the last few closed alerts, then every open one."""
    alerts = list(alerts)
    closed = [alert for alert in alerts if not alert.open]
    return closed[-CLOSED_KEPT:] + [alert for alert in alerts if alert.open]


class Memory:
    """The journal as the decision uses it. `orders` and `alerts` are what it resumes with."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        earlier = journal.read(Supervision)
        self.orders = earlier[-1] if earlier else Supervision(attended=False)
        stored = journal.read(Alert)
        recent = {alert.id for alert in journal.read(Alert, time.time() - RESUME_WITHIN_S)}
        if earlier:
            own = ("", self.orders.search)
            resumed = [each for each in stored if each.id in recent and each.search in own]
        else:  # release 0.2 kept no orders
            resumed = stored = [replace(each, search=UNNAMED_SEARCH) for each in stored]
            self.orders = replace(self.orders, search=UNNAMED_SEARCH if stored else "")
            journal.write(self.orders, *stored)
        self.alerts = tuple(worth_keeping(resumed))
        last = self.orders.search or UNNAMED_SEARCH
        late = [replace(a, search=last) for a in stored if not (a.search or a.id in recent)]
        journal.write(*late)
        in_hand = {alert.id for alert in resumed}
        self._unheard = {a.search for a in (*stored, *late) if a.open and a.id not in in_hand}
        """The searches that have open alerts which this start has not sent."""

    def keep(self, given: Input, outcome: Outcome) -> None:
        """Write what a step changed. Call it before anything is sent."""
        changed: list[object] = [*outcome.alerts, *outcome.held]
        if isinstance(given, Answer):
            changed.insert(0, given)
        elif isinstance(given, Supervision):
            orders = replace(given, saturated=False, yielded_alerts=(), attended=False)
            if orders != self.orders:
                if orders.search != self.orders.search:
                    self._unheard.add(self.orders.search)
                self.orders = orders
                changed.append(orders)
        if changed:
            self._journal.write(*changed)

    def owed(self, search: str, decider: Decider) -> list[Alert]:
        """Give, once, a search's open alerts that the decision no longer holds."""
        if not search or search not in self._unheard:
            return []
        self._unheard.remove(search)
        known = {alert.id for alert in decider.alerts}
        return [
            replace(alert, revision=max(alert.revision, 1), deadline_s=None)
            for alert in self._journal.read(Alert)
            if alert.open and alert.search == search and alert.id not in known
        ]
