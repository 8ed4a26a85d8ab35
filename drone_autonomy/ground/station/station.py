"""The ground station. It knows no transport and is told the time: a shell feeds it and sends."""

from collections.abc import Iterable
from dataclasses import replace

from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.core.types.decisions import (
    Alert,
    Priority,
    Receipt,
    State,
    Supervision,
    Verdict,
)
from drone_autonomy.core.types.description import Description, read_description
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.search.finds import Find
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.station.answers import AnswerHandler, KeyPress
from drone_autonomy.ground.station.drone import Drone
from drone_autonomy.ground.station.lists import Entry, ListName, Lists
from drone_autonomy.ground.station.live_finds import LiveFinds
from drone_autonomy.ground.station.orders import FlightSwitches, StandingOrders
from drone_autonomy.ground.station.outbox import UNDER_WAY, Outbox
from drone_autonomy.ground.station.queue import Queue
from drone_autonomy.ground.station.records import (
    Described,
    Reply,
    ReplyStatus,
    Report,
    report_id,
)
from drone_autonomy.ground.station.state import StationState
from drone_autonomy.ground.station.supervision import Assignments, over_budget
from drone_autonomy.io.journal import Journal

REFRESH_S = 0.25
"""How often the record is asked for what other processes have written."""
UNATTENDED_AFTER_S = 3.0


class Station:
    """All that the operator sees and decides. Each change is on the disk before it is sent.

    Finds and verdicts are in the search record. The journal has what passes over the radio.
    """

    def __init__(
        self, settings: FleetSettings, search: Search, journal: Journal, now_s: float
    ) -> None:
        self.settings, self.search, self.journal, self.now_s = settings, search, journal, now_s
        self.version = 0
        """Rises with each change that the operator should see at once."""
        self.watched_s: float | None = None
        """When a console last showed the queue."""
        self.finds = LiveFinds(search)
        self.reports = {report.id: report for report in journal.read(Report)}
        self.outbox = Outbox(settings, journal.read(Reply), self._save_replies)
        self.orders = StandingOrders(settings, journal, self.log, now_s)
        self.switches = FlightSwitches(settings, journal, self.log)
        expected = {r.drone for r in self.reports.values() if r.open} | set(self.switches.disabling)
        self.drones = {name: Drone(name) for name in expected}
        state = StationState(self.reports, self.drones, self.outbox, self.finds)
        self._answers, self._queue = AnswerHandler(state), Queue(state)
        self._assignments = Assignments(state)
        self._refreshed, self._urgent_alerts = (-1, now_s), 0
        described = journal.read(Described)[-1:]
        stands = described and described[0].setting == settings.description
        self._queue.describe(
            read_description(described[0].text if stands else settings.description)
        )
        for report in self.reports.values():
            self.finds.recover(report, self.outbox.last_verdict(report.id))
        self.advance(now_s)

    @property
    def alarms(self) -> int:
        """Rises with each piece of news that should sound."""
        return self._urgent_alerts + self._queue.streamed

    @property
    def description(self) -> Description:
        return self._queue.matches.description

    @property
    def fault(self) -> str:
        """Why changes are not reaching the disk, or nothing."""
        return self.journal.fault or self.finds.fault

    @property
    def conditions(self) -> tuple[str, ...]:
        return tuple(sorted(self.orders.lapses_s))

    def advance(self, now_s: float) -> None:
        self.now_s = now_s
        self.orders.expire(now_s)
        self.outbox.drop_expired(now_s)
        for drone in self.drones.values():
            if drone.linked and now_s - (drone.heard_s or 0) > self.settings.link_lost_after_s:
                drone.linked = False
                self._note_target(drone)

    # From the drones

    def drone(self, name: str) -> Drone:
        return self.drones.setdefault(name, Drone(name))

    def on_state(self, name: str, state: State) -> None:
        drone = self.drone(name)
        is_news = not drone.linked or _summary(drone.state) != _summary(state)
        if is_news:
            self._note_target(drone)
        drone.state, drone.heard_s, drone.linked = state, self.now_s, True
        drone.from_another_search |= state.search not in ("", self.search.id)
        if is_news:
            self._note_target(drone)
        place, target = state.target_place, self.target_of(drone)
        if target and place and place.seen_s is not None and state.stamp_s - place.seen_s < 1:
            self.finds.follow(target, place, self.now_s + place.seen_s - state.stamp_s)

    def on_alert(self, name: str, alert: Alert) -> None:
        """File an alert, unless it is another search's or its revision is not the newest."""
        id_ = report_id(name, alert.id)
        known = self.reports.get(id_)
        if alert.search not in ("", self.search.id) or (
            known and alert.revision <= known.alert.revision
        ):
            return
        updated_s = min(self.drone(name).station_time(alert.updated_s) or self.now_s, self.now_s)
        if known:
            last = self.outbox.last_verdict(id_)
            refused = last is not None and last.status is ReplyStatus.REFUSED
            report = known.revised(alert, updated_s, refused=refused)
        else:
            raised_s = updated_s - max(alert.updated_s - alert.raised_s, 0)
            report = Report(id_, name, alert, raised_s, updated_s, news=alert.revision)
        self._file(report)
        self.outbox.drop_overtaken(report)
        is_news = alert.open and report.news == alert.revision
        self._urgent_alerts += is_news and alert.priority is Priority.HIGH
        if alert.sighting is not None:
            self.finds.add(report)
            given = [known and known.verdict, *(reply.verdict for reply in self.outbox.to(id_))]
            if report.verdict not in given:
                self.finds.adopt_verdict(report)

    def on_receipt(self, reply_id: str, receipt: Receipt) -> None:
        reply = self.outbox.replies.get(reply_id)
        if reply is None or reply.status not in UNDER_WAY:
            return
        status = ReplyStatus.ACCEPTED if receipt.accepted else ReplyStatus.REFUSED
        self.outbox.put(replace(reply, status=status, message=receipt.message))
        if not (receipt.accepted and reply.closes):
            said = f"{reply.verdict.value.replace('_', ' ')}, {status.value}: {receipt.message}"
            self.log(reply.operator, f"{reply.drone}: {said}")
        # A drone that has forgotten the alert will never close it, but a person has answered.
        report = self.reports.get(reply.report)
        if reply.closes and report and report.open:
            must_have_seen = report.news if receipt.accepted else report.alert.revision
            if reply.revision >= must_have_seen:
                self._file(replace(report, settled=reply.verdict))

    def on_flight_receipt(self, name: str, receipt: Receipt) -> None:
        self.switches.on_receipt(self.drone(name), receipt)

    def is_own_look(self, name: str, look: Look) -> bool:
        """Tell a look of this search from one that a drone still holds from its last."""
        drone = self.drones.get(name)
        if drone is None or not drone.from_another_search:
            return True
        return (drone.station_time(look.stamp_s) or 0) >= self.search.begun_s

    # From the operator

    def answer(self, press: KeyPress) -> Receipt:
        self.version += 1
        return self._answers.answer(press, self.now_s)

    def undo(self, action: str) -> Receipt:
        self.version += 1
        return self._answers.undo(action)

    def enable_flight(self, name: str, operator: str, *, enable: bool) -> Receipt:
        """Let a drone command its autopilot, or stop it."""
        return self.switches.request(self.drones[name], operator, enable=enable)

    def separate(self, find: Find, operator: str) -> None:
        """Take the operator's word that a find's views are of different people."""
        self.finds.separate([view.id for view in find.views[1:]], operator)
        self.version += 1

    def describe(self, text: str, operator: str) -> Receipt:
        """Take what the missing person wears. The receipt speaks only if words were left out."""
        try:
            description = read_description(text)
        except ValueError as error:
            return Receipt(accepted=False, message=f"{error}.")
        described = Described(self.now_s, description.text, self.settings.description)
        self.log(operator, f"Description: {description.text or 'none'}", described)
        self._queue.describe(description)
        return Receipt(accepted=True, message=description.reading if description.unused else "")

    def log(self, operator: str, text: str, *changed: object) -> None:
        self._save(*changed)
        self.finds.log(operator, text, self.now_s)

    # To the operator and the drones

    def lists(self) -> Lists:
        """Return the operator's lists, up to date."""
        version, refreshed_s = self._refreshed
        if version != self.version or self.now_s - refreshed_s >= REFRESH_S:
            self.version += self._queue.refresh(self.now_s)
            self._refreshed = self.version, self.now_s
        return self._queue.lists

    def queue(self) -> list[Entry]:
        """Return what awaits an answer, the most pressing first."""
        return self.lists()[ListName.OPEN]

    def entry_of(self, id_: str) -> Entry | None:
        """Return the entry that holds a report or a view."""
        return self.lists().entries.get(self._queue.names.get(id_, id_))

    def supervision(self) -> dict[str, Supervision]:
        """Return the heartbeat for each drone."""
        deferred = over_budget(self.queue(), self.settings.intervention_budget)
        waiting = (report for entry in deferred for report in entry.waiting)
        saturated = {r.drone for r in waiting if r.alert.verdict is not Verdict.MORE_IMAGERY}
        yielded = self._assignments.yielded(self._attended_entries())
        attended = self.watched_s is not None and self.now_s - self.watched_s < UNATTENDED_AFTER_S
        return {
            name: Supervision(
                attended=attended,
                saturated=name in saturated,
                always_ask=self.orders.of(name).always_ask,
                detect_threshold=self.orders.of(name).detect_threshold,
                yielded_alerts=tuple(sorted(r.alert.id for r in yielded if r.drone == name)),
                search=self.search.id,
            )
            for name in self.drones
        }

    def target_of(self, drone: Drone) -> Report | None:
        alert = drone.state and drone.state.target_alert
        return self.reports.get(report_id(drone.name, alert)) if alert else None

    def due_replies(self) -> list[Reply]:
        linked = (name for name, drone in self.drones.items() if drone.linked)
        return [reply for name in linked for reply in self.outbox.due(self.now_s, name)]

    def take_flight_requests(self) -> dict[str, tuple[bool, str]]:
        return self.switches.due(self.drones, self.now_s)

    def _attended_entries(self) -> Iterable[Entry]:
        """Return the entries that a drone attends to, or is about to."""
        linked = [drone for drone in self.drones.values() if drone.linked]
        ids = {target.id for drone in linked if (target := self.target_of(drone))}
        replies = (reply for drone in linked for reply in self.outbox.under_way(drone.name))
        ids.update(reply.report for reply in replies if reply.verdict is Verdict.CONFIRM)
        return {entry.id: entry for entry in map(self.entry_of, ids) if entry}.values()

    def _note_target(self, drone: Drone) -> None:
        self.version += 1
        if target := self.target_of(drone):
            self._queue.outdated.add(target.id)

    def _file(self, report: Report) -> None:
        self._save(report)
        self.reports[report.id] = report
        self._queue.outdated.add(report.id)

    def _save_replies(self, *replies: Reply) -> None:
        self._save(*replies)
        self._queue.outdated.update(reply.report for reply in replies)

    def _save(self, *records: object) -> None:
        self.journal.write(*records)
        self.version += 1


def _summary(state: State | None) -> object:
    return state and (state.mode, state.target_alert, state.level, state.loss_of_reliability)
