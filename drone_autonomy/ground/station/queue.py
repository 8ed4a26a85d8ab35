"""Keeps the operator's lists in step with the search record and the drones' alerts."""

from drone_autonomy.core.types.decisions import Mode
from drone_autonomy.core.types.description import Description
from drone_autonomy.ground.clothing import Match
from drone_autonomy.ground.search.finds import LIKELY_SCORE, Find, FindStatus, FindVerdict
from drone_autonomy.ground.station.lists import Entry, Lists
from drone_autonomy.ground.station.matches import DescriptionMatches
from drone_autonomy.ground.station.state import StationState

JUST_SEEN_S = 60.0
"""A find this fresh that no drone reported is from a live stream."""


class Queue:
    """Rebuilds only the entries that have changed, so its work does not grow with the search."""

    def __init__(self, state: StationState) -> None:
        self._reports, _, self._outbox, self._finds = self._state = state
        self.lists = Lists()
        self.outdated = set(state.reports)
        """The reports and views whose entries must be made again."""
        self.names: dict[str, str] = {}
        """The name of each view's find."""
        self.streamed = 0
        """Counts the likely finds that a live stream has brought."""
        self.describe(Description())

    def describe(self, description: Description) -> None:
        self.matches = DescriptionMatches(description, self._finds.search.finds)
        self._cursor = 0

    def refresh(self, now_s: float) -> bool:
        """Bring the lists up to date, and tell whether anything changed."""
        self._finds.flush()
        for report in filter(None, map(self._reports.get, self.outdated)):
            view = self._finds.view(report.id) if self._outbox.is_unanswered(report) else None
            if view and view.verdict is FindVerdict.REJECT:
                self._finds.judge([view.id], None, "", "the drone asks again")
        changed, merged_away, self._cursor = self._finds.changes(self._cursor)
        self.matches.note(sorted(changed, key=lambda find: find.rank))
        outdated, self.outdated = {*self.outdated, *self.matches.catch_up()}, set()
        finds = {find.name: find for find in changed}
        for id_ in outdated:
            if find := self._finds.find_of(id_):
                finds[find.name] = find
            elif id_ in self._reports:
                self.lists.put(self._entry(id_, None, [id_]))
        for name in merged_away:
            self.lists.remove(name)
        for name, find in finds.items():
            view_ids = [view.id for view in find.views]
            self.streamed += self._is_streamed_news(find, now_s)
            for view_id in view_ids:
                self.lists.remove(view_id)  # its stand-in, if the record could not be written
                self.names[view_id] = name
            self.lists.put(self._entry(name, find, view_ids))
        return bool(changed or outdated)

    def _entry(self, id_: str, find: Find | None, report_ids: list[str]) -> Entry:
        reports = [self._reports[each] for each in report_ids if each in self._reports]
        reports.sort(key=lambda report: (-report.alert.priority.rank, -report.updated_s))
        unanswered = tuple(filter(self._outbox.is_unanswered, reports))
        waiting = tuple(r for r in unanswered if self._state.attention(r) is Mode.AWAITING_OPERATOR)
        match = self.matches.of(find) if find else Match()
        return Entry(id_, find, tuple(reports), unanswered, waiting, match)

    def _is_streamed_news(self, find: Find, now_s: float) -> bool:
        before, view = self.lists.entries.get(find.name), find.newest
        if view.id in self._reports or (before and before.score >= LIKELY_SCORE):
            return False
        fresh = abs(now_s - view.unix_s(view.last_seen_s)) < JUST_SEEN_S
        return fresh and find.status is FindStatus.LIKELY
