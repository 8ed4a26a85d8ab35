"""Which of the open reports show the missing person's clothes."""

from collections.abc import Iterable
from itertools import islice

from drone_autonomy.core.types.description import Description
from drone_autonomy.ground.clothing import Match, match
from drone_autonomy.ground.station.records import Report

READ_AT_ONCE = 50
"""Reports at each refresh of the queue, so that a new description never stalls the links."""


class DescriptionMatches:
    """The match of each open report with one description."""

    def __init__(self, description: Description) -> None:
        self.description = description
        self.by_report: dict[str, Match] = {}
        self._revisions: dict[str, int] = {}

    def catch_up(self, newest_first: Iterable[Report]) -> None:
        """Read the pictures of the reports that are new or have changed."""
        unread = (
            report
            for report in (newest_first if self.description.garments else ())
            if report.open and self._revisions.get(report.id) != report.alert.revision
        )
        for report in islice(unread, READ_AT_ONCE):
            self.by_report[report.id] = match(report.alert, self.description)
            self._revisions[report.id] = report.alert.revision
