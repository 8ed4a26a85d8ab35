"""Which alerts to send again, so that they keep up with the person and spare the radio."""

import math
from collections.abc import Iterable, Iterator

from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.rules.machine import Asked
from drone_autonomy.core.types.decisions import Alert
from drone_autonomy.core.types.detections import Posture

OPEN_PERIOD_S = 3.0
"""Over all open alerts together, since each revision carries its pictures."""
CONFIRMED_PERIOD_S = 2.0
"""For each confirmed person. A closed alert travels without its pictures."""
GONE_AFTER_S = 1.0
DISTANCE_M = 5.0
SCORE = 0.15


class Refresher:
    """Follows each alert from a view of its person until it tells of the last view."""

    def __init__(self) -> None:
        self._open: dict[Target, None] = {}
        self._confirmed: dict[Target, float] = {}
        """Each with the time of its first view since its last revision."""
        self._refreshed_s: float | None = None

    def due(self, seen: Iterable[Target], clock_s: float) -> Iterator[Target]:
        if self._refreshed_s is None:
            self._refreshed_s = clock_s
        for each in seen:
            if each.asked is not Asked.OPEN:
                if each.confirmed:
                    self._confirmed.setdefault(each, clock_s)
            elif each.alert is None or _lacks_something(each, each.alert):
                each.renew_picture()
                yield each
            else:
                self._open[each] = None
        for each, since_s in list(self._confirmed.items()):
            if clock_s - since_s >= CONFIRMED_PERIOD_S:
                del self._confirmed[each]
                yield each
        if clock_s - self._refreshed_s >= OPEN_PERIOD_S:
            self._open = {each: None for each in self._open if _is_outdated(each, clock_s)}
            if self._open:
                self._refreshed_s = clock_s
                yield _with_best_picture(min(self._open, key=_turn))

    def behind(self) -> list[Target]:
        """Give all whose alerts do not yet tell of their last view."""
        outdated = (each for each in self._open if _is_outdated(each, math.inf))
        return [*self._confirmed, *map(_with_best_picture, outdated)]

    def forget(self, targets: Iterable[Target]) -> None:
        for each in targets:
            self._open.pop(each, None)
            self._confirmed.pop(each, None)


def _lacks_something(candidate: Target, sent: Alert) -> bool:
    is_first = (candidate.unsent and not sent.pictures) or (candidate.place and not sent.place)
    return bool(is_first) or candidate.priority is not sent.priority


def _is_outdated(candidate: Target, clock_s: float) -> bool:
    sent, place = candidate.alert, candidate.place
    if sent is None or not sent.revision or candidate.asked is not Asked.OPEN:
        return False
    seen_since_s = (candidate.seen_stamp_s or 0.0) - (sent.seen_s or 0.0)
    return (
        sent.revision < candidate.shown_from
        or candidate.posture not in (sent.posture, Posture.PERSON)
        or abs(candidate.score - sent.score) >= SCORE
        or bool(
            place and sent.place and distance_m(place.position, sent.place.position) > DISTANCE_M
        )
        or (clock_s - candidate.seen_s >= GONE_AFTER_S and seen_since_s >= OPEN_PERIOD_S)
    )


def _turn(candidate: Target) -> tuple[bool, float]:
    return not candidate.confirmed, candidate.alert.updated_s if candidate.alert else 0.0


def _with_best_picture(candidate: Target) -> Target:
    # The first picture often shows someone half out of the frame. But once the operator has asked
    # for more, what they have seen stays, for them to compare.
    is_better = candidate.alert and candidate.score > candidate.alert.score
    if is_better and candidate.verdict is None:
        candidate.renew_picture()
    return candidate
