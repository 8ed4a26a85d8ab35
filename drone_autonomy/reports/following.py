"""From a replay's steps to the views of finds: each alert's best moment and its newest place."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

import cv2

from drone_autonomy.core.tracking.pictures import close_up, take_picture
from drone_autonomy.core.types.decisions import Alert, Answer, Verdict
from drone_autonomy.core.types.description import Description
from drone_autonomy.core.types.geometry import Box, LatLon
from drone_autonomy.core.types.observations import Observation, Picture, Sighting
from drone_autonomy.ground.clothing import match
from drone_autonomy.ground.search.find_store import FindStore
from drone_autonomy.ground.search.finds import (
    UNIX_EPOCH,
    FindVerdict,
    FindView,
    PictureRef,
    is_unix_time,
)
from drone_autonomy.reports.step import Step

BETTER_SCORE = 0.005
"""A new best picture is cut only for this much gain, so that a crowd costs little."""
MOST_AWAITING = 5000
"""Sightings that are remembered in case an alert that was held back is raised for them."""
_CROP_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 95)
_VERDICTS = {Verdict.CONFIRM: FindVerdict.CONFIRM, Verdict.REJECT: FindVerdict.REJECT}

_RunAndId = tuple[int, int | None]
"""Names a sighting. In flights of 0.2.0, each run of perception counts from 1."""


@dataclass(eq=False)
class _Followed:
    view: FindView
    pictured_score: float = -math.inf
    unsaved: dict[float, Picture] = field(default_factory=dict)
    verdict: Verdict | None = None


class Follower:
    """Follows the sightings of one recording frame by frame. Each alert becomes a view."""

    def __init__(self, sortie: str, source: str, description: Description, *, stills: bool) -> None:
        self._sortie, self._source, self._description = sortie, source, description
        self._stills = stills
        self._folder = Path(source).parent if Path(source).is_file() else Path(source)
        self._footprint: tuple[LatLon, ...] = ()
        self._awaiting: dict[_RunAndId, _Followed] = {}
        self._by_sighting: dict[_RunAndId, _Followed] = {}
        self._by_alert: dict[str, _Followed] = {}
        self._changed: dict[_Followed, None] = {}
        self._answers: list[tuple[_Followed, Answer]] = []

    def view_of(self, alert: str) -> FindView | None:
        return self._by_alert[alert].view if alert in self._by_alert else None

    def add(self, step: Step, footprint: tuple[LatLon, ...] = ()) -> None:
        self._footprint = footprint
        alerts = [alert for alert in step.outcome.alerts if alert.sighting is not None]
        for alert in alerts:
            if alert.id not in self._by_alert:  # a rejected sighting that has changed starts afresh
                self._by_sighting.pop((alert.run, alert.sighting), None)
        if seen := step.observation:
            alerted = {alert.sighting for alert in alerts}
            for sighting in seen.sightings:
                if sighting.last_seen_s == seen.stamp_s:
                    self._follow(sighting, seen, step, alerted=sighting.id in alerted)
        for alert in alerts:
            self._on_alert(alert, step)

    def save(self, finds: FindStore) -> list[str]:
        """Write what has changed, and give the ids of those alerts."""
        changed, self._changed = list(self._changed), {}
        frames = defaultdict(list)  # alerts that were held back are of many frames
        for each in sorted(changed, key=lambda each: each.view.last_seen_s):
            frames[each.view.last_seen_s].append(each)
        for together in frames.values():
            pictures = {each.view.id: each.unsaved.values() for each in together}
            finds.add([each.view for each in together], pictures)
        for each in changed:
            each.unsaved = {}
        while self._answers:
            each, answer = self._answers.pop(0)
            finds.judge([each.view.id], _VERDICTS[answer.verdict], answer.operator, answer.note)
        return [each.view.alert for each in changed]

    def _follow(self, sighting: Sighting, seen: Observation, step: Step, *, alerted: bool) -> None:
        key = seen.run, sighting.id
        followed = self._by_sighting.get(key) or self._awaiting.get(key)
        if followed is None:
            if not (sighting.picture or alerted):  # it is too weak to alert
                return
            first_s, size = sighting.first_seen_s, (seen.width, seen.height)
            view = self._new_view(step, first_s)
            followed = _Followed(
                replace(view, size=size, camera=seen.camera_name, footprint=self._footprint)
            )
            self._awaiting[key] = followed
            if len(self._awaiting) > MOST_AWAITING:
                del self._awaiting[next(iter(self._awaiting))]
        elif followed.verdict is Verdict.REJECT:  # the rejection covers only what had been seen
            return
        view, place = followed.view, sighting.place
        followed.view = replace(
            view,
            score=max(view.score, float(sighting.score)),
            last_seen_s=seen.stamp_s,
            place=place or view.place,
            placed_s=_or(place.seen_s, seen.stamp_s) if place else view.placed_s,
            posture=sighting.posture,
            changes=sighting.changes,
            no_place_reason=sighting.no_place_reason,
            seen_from=seen.pose.position,
            bearing_deg=sighting.bearing_deg,
        )
        self._photograph(followed, sighting, step)
        if followed.view.id:
            self._changed[followed] = None

    def _photograph(self, followed: _Followed, sighting: Sighting, step: Step) -> None:
        """Keep the picture at the best score, and then the latest."""
        best, picture = sighting.score > followed.pictured_score + BETTER_SCORE, sighting.picture
        if step.shot and (best or picture):
            image = step.shot.frame.image
            picture = picture or take_picture(image, sighting.box, sighting.last_seen_s)
            unscaled = cv2.imencode(".jpg", close_up(image, sighting.box), _CROP_JPEG)[1]
            picture = replace(picture, crop_jpeg=unscaled.tobytes())
        if picture:
            moment_s = step.shot.moment_s if step.shot else None
            file = "" if self._stills else self._photo(step)
            shown = PictureRef(picture.stamp_s, sighting.box, moment_s, file)
            followed.pictured_score = sighting.score if best else followed.pictured_score
            self._show(followed, picture, (shown,) if best else (followed.view.pictures[0], shown))

    def _show(self, followed: _Followed, picture: Picture, shown: tuple[PictureRef, ...]) -> None:
        stamps = {each.stamp_s for each in shown}
        followed.unsaved = {s: each for s, each in followed.unsaved.items() if s in stamps}
        followed.unsaved[picture.stamp_s] = picture
        followed.view = replace(followed.view, pictures=shown)

    def _on_alert(self, alert: Alert, step: Step) -> None:
        followed = self._by_alert.get(alert.id) or self._begin(alert, step)
        view = followed.view
        matched = match(alert, self._description)
        followed.view = replace(
            view,
            score=max(view.score, float(alert.score)),
            reason=f"{alert.rule}: {alert.reason}",
            matches=matched.garments if matched.strength > view.match_strength else view.matches,
            match_strength=max(matched.strength, view.match_strength),
        )
        if alert.pictures and not view.pictures:
            self._show(followed, alert.pictures[-1], (PictureRef(alert.pictures[-1].stamp_s),))
        if alert.verdict in _VERDICTS and alert.verdict is not followed.verdict:
            followed.verdict, given = alert.verdict, step.input
            if not (isinstance(given, Answer) and given.verdict is alert.verdict):
                given = Answer(alert.id, alert.verdict)  # it was given before the recording began
            self._answers.append((followed, given))
        self._changed[followed] = None

    def _begin(self, alert: Alert, step: Step) -> _Followed:
        key = alert.run, alert.sighting
        followed = self._awaiting.pop(key, None)
        if followed is None:  # the recording began after it was last seen
            seen_s = _or(alert.seen_s, alert.updated_s)
            placed_s = _or(alert.place.seen_s if alert.place else None, seen_s)
            view = replace(self._new_view(step, seen_s), place=alert.place, placed_s=placed_s)
            followed = _Followed(replace(view, score=alert.best_score, posture=alert.posture))
        # A second try at a recording gives the same ids, unless it finds something else.
        box = next((each.box for each in followed.view.pictures if each.box), Box(0, 0, 0, 0))
        id_ = f"{self._sortie}/{alert.raised_s:.3f}/{box.left:.0f},{box.top:.0f}/{alert.id}"
        followed.view = replace(followed.view, id=id_, alert=alert.id, sighting=alert.sighting)
        self._by_alert[alert.id] = self._by_sighting[key] = followed
        return followed

    def _new_view(self, step: Step, seen_s: float) -> FindView:
        source, epoch = self._photo(step) if self._stills else self._source, epoch_of(step)
        return FindView("", source, 0.0, seen_s, seen_s, epoch, is_photo=self._stills)

    def _photo(self, step: Step) -> str:
        return str(self._folder / step.file) if step.file else ""


def epoch_of(step: Step) -> datetime | None:
    """Give the date and time at which the recording's clock read zero, if anything tells it."""
    if step.shot and step.shot.taken:
        return step.shot.taken - timedelta(seconds=step.now_s)
    return UNIX_EPOCH if is_unix_time(step.now_s) else None


def _or(stamp_s: float | None, otherwise_s: float) -> float:
    return otherwise_s if stamp_s is None else stamp_s
