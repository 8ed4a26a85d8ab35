"""Writes the drones' sightings and the operator's verdicts into the search record."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from drone_autonomy.core.types.geometry import Place
from drone_autonomy.core.types.observations import Picture
from drone_autonomy.ground.search.database import RecordError
from drone_autonomy.ground.search.find_store import FindChanges
from drone_autonomy.ground.search.finds import Find, FindVerdict, FindView, PictureRef
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.station.records import Reply, Report

SAME_PASS_S = 30.0
"""A sighting is taken to have begun this long before its alert, which the radio's ration may have
delayed. Whoever one drone reports within that time of another is then somebody else."""
FOLLOW_EVERY_S = 2.0


class LiveFinds:
    """The station's way into the record.

    A search must go on though the disk is full or gone, so a call that fails raises nothing:
    `fault` says why, and `flush` tries the writes again.
    """

    def __init__(self, search: Search) -> None:
        self.search = search
        self.fault = ""
        self._backlog: dict[Hashable, Callable[[], object]] = {}
        self._unrecorded: dict[str, FindView] = {}

    def find_of(self, view_id: str) -> Find | None:
        """Return a view's find. Until the record takes it, it is a find under its own id."""
        find, view = None, self._unrecorded.get(view_id)
        with self._noting_faults():
            find = self.search.finds.of_view(view_id)
        return Find(0, view_id, (view,)) if view and not find else find

    def changes(self, cursor: int) -> FindChanges:
        with self._noting_faults():
            return self.search.finds.changes(cursor)
        return FindChanges([], [], cursor)

    def view(self, view_id: str) -> FindView | None:
        find = self.find_of(view_id)
        return next(view for view in find.views if view.id == view_id) if find else None

    def add(self, report: Report) -> None:
        view = _view_of(report)
        known = self.view(report.id)
        if known and known.place and (known.placed_s > view.placed_s or not view.place):
            view = _placed(view, known.place, known.placed_s)
        self._put(view, report.pictures)

    def recover(self, report: Report, answer: Reply | None) -> None:
        """Add what only the journal has: after a crash or a full disk, or from 0.2.0."""
        if report.alert.sighting is None or self.view(report.id):
            return
        self.add(report)
        self.separate([report.id] if report.alone else [], "")
        if answer:
            self.judge([report.id], FindVerdict(answer.verdict.value), answer.operator, answer.note)
        else:
            self.adopt_verdict(report)

    def adopt_verdict(self, report: Report) -> None:
        """Record a verdict that the drone was given some other way than by this station."""
        if report.verdict:
            self.judge([report.id], FindVerdict(report.verdict.value), report.drone)

    def follow(self, report: Report, place: Place, seen_s: float) -> None:
        """Move a sighting to where its drone has just seen the person."""
        known = self.view(report.id)
        if known and not self.fault and seen_s - known.placed_s >= FOLLOW_EVERY_S:
            self._put(_placed(known, place, seen_s), ())

    def judge(
        self, view_ids: Sequence[str], verdict: FindVerdict | None, operator: str, note: str = ""
    ) -> None:
        if view_ids:
            self._write(partial(self.search.finds.judge, view_ids, verdict, operator, note))

    def separate(self, view_ids: Sequence[str], operator: str) -> None:
        for view_id in view_ids:
            self._write(partial(self.search.finds.split, [view_id], operator))

    def log(self, operator: str, text: str, given_s: float) -> None:
        self._write(partial(self.search.log.add, operator, text, given_s))

    def flush(self) -> None:
        with self._noting_faults():
            while self._backlog:
                key = next(iter(self._backlog))
                self._backlog[key]()
                del self._backlog[key]
            self.fault = ""
            self._unrecorded.clear()

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except RecordError as error:
            self.fault = str(error)

    def _put(self, view: FindView, pictures: Sequence[Picture]) -> None:
        self._unrecorded[view.id] = view
        self._write(partial(self.search.finds.add, [view], {view.id: pictures}), view.id)

    def _write(self, write: Callable[[], object], key: str | None = None) -> None:
        self._backlog[key or write] = write
        self.flush()


def _view_of(report: Report) -> FindView:
    alert = report.alert
    seen_s = report.updated_s if alert.seen_s is None else report.station_time(alert.seen_s)
    view = FindView(
        id=report.id,
        source=report.drone,
        score=max(0.0, alert.score, alert.best_score),  # in this order, NaN loses
        first_seen_s=min(report.raised_s, seen_s) - SAME_PASS_S,
        last_seen_s=seen_s,
        posture=alert.posture,
        pictures=tuple(PictureRef(picture.stamp_s) for picture in reversed(report.pictures)),
        camera=alert.camera_name,
        sighting=alert.sighting,
        alert=alert.id,
        reason=f"{alert.rule}: {alert.reason}",
        seen_from=alert.seen_from,
        bearing_deg=alert.bearing_deg,
    )
    if alert.place is None:
        return view
    placed_s = seen_s if alert.place.seen_s is None else report.station_time(alert.place.seen_s)
    return _placed(view, alert.place, placed_s)


def _placed(view: FindView, place: Place, seen_s: float) -> FindView:
    if not all(map(math.isfinite, (*place.position, place.error_m, seen_s))):
        return view
    place = replace(place, seen_s=seen_s, aged_s=None)
    return replace(view, place=place, placed_s=seen_s, last_seen_s=max(view.last_seen_s, seen_s))
