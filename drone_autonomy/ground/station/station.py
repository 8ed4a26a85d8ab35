"""The ground station. It reads no clock and knows no transport: a shell feeds it and sends."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.core.types.decisions import Alert, Receipt, State, Supervision, Verdict
from drone_autonomy.core.types.description import read_description
from drone_autonomy.ground.station.drone import Drone
from drone_autonomy.ground.station.matches import DescriptionMatches
from drone_autonomy.ground.station.outbox import Outbox, overtaken
from drone_autonomy.ground.station.queue import Entry, build_queue, over_budget
from drone_autonomy.ground.station.records import (
    Change,
    Conditions,
    Described,
    Orders,
    Reply,
    ReplyStatus,
    Report,
    report_id,
)
from drone_autonomy.io.journal import Journal

REFRESH_S = 0.5
"""The queue is made afresh at least this often, since people drift."""
LONG_QUEUE = 100
"""A longer one is made afresh only that often, or sorting a flood would starve the links."""
UNATTENDED_AFTER_S = 3.0
DONE = Receipt(accepted=True, message="")


class Station:
    """All that the operator sees and decides. Each change is journalled before it is sent."""

    def __init__(self, settings: FleetSettings, journal: Journal, now_s: float) -> None:
        self.settings = settings
        self.journal = journal
        self.now_s = now_s
        self.version = 0
        """Rises with each change that the operator should see at once."""
        self.watched_s: float | None = None
        """When a console last showed the queue."""
        self._flight_requests: dict[str, tuple[bool, str]] = {}
        self._entries: list[Entry] = []
        self._lined_up = (-1, now_s)

        since_s = now_s - settings.remember_h * 3600
        self.reports = {r.id: r for r in journal.read(Report) if r.open or r.updated_s > since_s}
        self.outbox = Outbox(
            settings, (r for r in journal.read(Reply) if r.given_s > since_s), self._save
        )
        self.orders = {o.id: o for o in journal.read(Orders) if o.given_s > since_s}
        self.changes = [change for change in journal.read(Change) if change.given_s > since_s]
        reported = [c.names for c in journal.read(Conditions) if c.given_s > since_s]
        self.conditions = reported[-1] if reported else ()
        described = [d for d in journal.read(Described) if d.given_s > since_s]
        stands = described and described[-1].setting == settings.description
        self.matches = DescriptionMatches(
            read_description(described[-1].text if stands else settings.description)
        )
        self.drones = {r.drone: Drone(r.drone) for r in self.reports.values() if r.open}

    def advance(self, now_s: float) -> None:
        self.now_s = now_s
        for drone in self.drones.values():
            if drone.linked and now_s - (drone.heard_s or 0) > self.settings.link_lost_after_s:
                drone.linked = False
                self.version += 1

    # From the drones

    def drone(self, name: str) -> Drone:
        return self.drones.setdefault(name, Drone(name))

    def on_state(self, name: str, state: State) -> None:
        drone = self.drone(name)
        if not drone.linked or _gist(drone.state) != _gist(state):
            self.version += 1
        drone.state, drone.heard_s, drone.linked = state, self.now_s, True

    def on_alert(self, name: str, alert: Alert) -> None:
        """File an alert. A revision that is repeated, or overtaken by a later one, is ignored."""
        id_ = report_id(name, alert.id)
        known = self.reports.get(id_)
        if known and alert.revision <= known.alert.revision:
            return
        updated_s = min(self.drone(name).station_time(alert.updated_s) or self.now_s, self.now_s)
        if known is None:
            raised_s = updated_s - max(alert.updated_s - alert.raised_s, 0)
            self._file(Report(id_, name, alert, raised_s, updated_s, news=alert.revision))
            return
        reopened = alert.open and not known.alert.open
        escalated = alert.priority.rank > known.alert.priority.rank
        news = alert.revision if reopened or escalated else known.news
        # On a slow link, revisions from before the answer can arrive after its receipt.
        predates_answer = alert.open and news == known.news and alert.verdict is not known.settled
        settled = known.settled if predates_answer else None
        alert = replace(alert, pictures=alert.pictures or known.alert.pictures)
        self._file(replace(known, alert=alert, updated_s=updated_s, news=news, settled=settled))

    def on_receipt(self, reply_id: str, receipt: Receipt) -> None:
        reply = self.outbox.under_way.get(reply_id)
        if reply is None:
            return
        status = ReplyStatus.ACCEPTED if receipt.accepted else ReplyStatus.REFUSED
        self.outbox.put(replace(reply, status=status, message=receipt.message))
        # A drone that has forgotten the alert will never close it, but a person has answered.
        report = self.reports.get(reply.report)
        if reply.closes and report and report.open and reply.revision >= report.news:
            self._file(replace(report, settled=reply.verdict))

    def on_flight_receipt(self, name: str, receipt: Receipt) -> None:
        self.log("", f"{name}: {receipt.message}")

    # From the operator

    def answer(
        self, action: str, verdict: Verdict, seen: Mapping[str, int], operator: str, note: str = ""
    ) -> Receipt:
        """Answer exactly the reports, at the revisions, that the operator had on the screen.

        `action` names the key press, so that repeating it changes nothing.
        """
        if f"{action}/0" in self.outbox.replies:
            return DONE
        answering = self.outbox.verdicts()
        reports = [self.reports[id_] for id_ in seen if id_ in self.reports]
        if verdict is not Verdict.RELEASE:
            reports = [report for report in reports if report.open and report.id not in answering]
        if not reports:
            return Receipt(accepted=False, message="That alert has already been answered.")
        if verdict is Verdict.MORE_IMAGERY:
            reports = [max(reports, key=self._can_look)]
        replies = [
            Reply(
                id=f"{action}/{index}",
                action=action,
                drone=report.drone,
                alert=report.alert.id,
                revision=seen[report.id],
                priority=report.alert.priority,
                verdict=verdict,
                operator=operator,
                note=note,
                given_s=self.now_s,
            )
            for index, report in enumerate(reports)
        ]
        if any(map(overtaken, replies, reports)):
            return Receipt(
                accepted=False, message="That alert just became more urgent. Look again."
            )
        self.outbox.put(*replies)
        return DONE

    def separate(self, report_ids: Sequence[str], operator: str) -> None:
        """Take the operator's word that merged sightings are different people."""
        reports = [self.reports[id_] for id_ in report_ids if id_ in self.reports]
        for report in reports:
            self._file(replace(report, alone=True))
        if reports:
            self.log(operator, f"Different people: {', '.join(report.id for report in reports)}")

    def order(self, orders: Orders, operator: str) -> None:
        asks = "always ask before tracking" if orders.always_ask else "may track on its own"
        threshold = "its own" if orders.detect_threshold is None else orders.detect_threshold
        self.log(operator, f"{orders.id}: {asks}; detect threshold: {threshold}", orders)
        self.orders[orders.id] = orders

    def report_conditions(self, names: Sequence[str], operator: str) -> None:
        conditions = Conditions(self.now_s, tuple(sorted(set(names))))
        self.log(operator, f"Conditions: {', '.join(conditions.names) or 'none'}", conditions)
        self.conditions = conditions.names

    def describe(self, text: str, operator: str) -> Receipt:
        """Take what the missing person wears. The receipt speaks only if words were left out."""
        try:
            description = read_description(text)
        except ValueError as error:
            return Receipt(accepted=False, message=f"{error}.")
        described = Described(self.now_s, description.text, self.settings.description)
        self.log(operator, f"Description: {description.text or 'none'}", described)
        self.matches = DescriptionMatches(description)
        return Receipt(accepted=True, message=description.reading if description.unused else "")

    def enable_flight(self, name: str, operator: str, *, enable: bool) -> Receipt:
        """Let a drone command its autopilot, or stop it."""
        if not self.drones[name].linked:
            return Receipt(accepted=False, message=f"The link to {name} is lost.")
        self.log(operator, f"{name}: {'enable' if enable else 'disable'} flight")
        self._flight_requests[name] = (enable, operator)
        return DONE

    def log(self, operator: str, text: str, *changed: object) -> None:
        change = Change(self.now_s, operator, text)
        self._save(change, *changed)
        self.changes.append(change)

    # To the operator and the drones

    def entries(self) -> list[Entry]:
        """Return everything that is open or being followed, the most pressing first."""
        version, made_s = self._lined_up
        has_news = version != self.version and len(self._entries) <= LONG_QUEUE
        if has_news or self.now_s - made_s >= REFRESH_S:
            self._lined_up = (self.version, self.now_s)
            self.matches.catch_up(reversed(self.reports.values()))
            self._entries = build_queue(
                self.reports.values(),
                self.outbox.verdicts(),
                self.drones,
                self.matches.by_report,
                self._entries,
                self.settings.merge_within_m,
            )
        return self._entries

    def queue(self) -> list[Entry]:
        """Return the entries that await an answer."""
        return [entry for entry in self.entries() if entry.unanswered]

    def supervision(self) -> dict[str, Supervision]:
        """Return the heartbeat for each drone."""
        entries = self.entries()
        # Only a drone that is waiting is told, so that its next alert gets its own turn.
        saturated = {
            report.drone
            for entry in over_budget(entries, self.settings.intervention_budget)
            for report in entry.unanswered
            if self.drones[report.drone].attention(report.alert.id)
            and report.alert.verdict is not Verdict.MORE_IMAGERY
        }
        yielded: dict[str, list[str]] = {name: [] for name in self.drones}
        for entry in entries:
            for report in entry.reports:
                if entry.assigned_drone and report is not entry.assigned_drone:
                    yielded[report.drone].append(report.alert.id)
        attended = self.watched_s is not None and self.now_s - self.watched_s < UNATTENDED_AFTER_S
        return {
            name: Supervision(
                attended=attended,
                saturated=name in saturated,
                always_ask=self.orders_for(name).always_ask,
                detect_threshold=self.orders_for(name).detect_threshold,
                yielded_alerts=tuple(sorted(yielded[name])),
            )
            for name in self.drones
        }

    def orders_for(self, name: str) -> Orders:
        return self.orders.get(name, Orders(name))

    def target_of(self, drone: Drone) -> Report | None:
        alert = drone.state and drone.state.target_alert
        return self.reports.get(report_id(drone.name, alert)) if alert else None

    def due_replies(self) -> list[Reply]:
        linked = {name for name, drone in self.drones.items() if drone.linked}
        return self.outbox.due(self.now_s, self.reports, linked)

    def take_flight_requests(self) -> dict[str, tuple[bool, str]]:
        """Return each drone's switch and who threw it. A resent one could surprise a pilot."""
        requests, self._flight_requests = self._flight_requests, {}
        return requests

    def _can_look(self, report: Report) -> tuple[bool, bool, float]:
        drone = self.drones[report.drone]
        return drone.linked, drone.attention(report.alert.id) is not None, report.alert.score

    def _file(self, report: Report) -> None:
        self._save(report)
        self.reports[report.id] = report

    def _save(self, *records: object) -> None:
        self.journal.write(*records)
        self.version += 1


def _gist(state: State | None) -> object:
    return state and (state.mode, state.target_alert, state.level, state.loss_of_reliability)
