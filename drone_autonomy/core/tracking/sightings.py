"""Detections in, sightings out: identity, accumulated score, place and pictures."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import numpy as np

from drone_autonomy.core.geo.drift import Drift
from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.geo.projection import NEAR_HORIZON, bearings_deg, locate
from drone_autonomy.core.geo.view import View, view_of
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.tracking.changes import Appearance, ChangeCounter
from drone_autonomy.core.tracking.motion import Motion
from drone_autonomy.core.tracking.pictures import mean_colour, take_picture
from drone_autonomy.core.tracking.score_filter import FilterParams, ScoreFilter, filter_scores
from drone_autonomy.core.tracking.tracker import Tracker
from drone_autonomy.core.tracking.tracks import Track
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.core.types.observations import Picture, Sighting

IDS_A_RUN = 100_000_000
MOST_PICTURES_A_FRAME = 100
"""A crowd makes one frame late, which is better than an alert with no picture."""
LEAST_PICTURE_S = 0.3
CLEARER = 0.2
"""A rise in the detection's score that is worth a new picture."""

People = dict[int, Detection]
"""The leading detection of each track that was seen."""


def sighting_ids(run: int) -> Iterator[int]:
    """Count from 1 in a block of the run's own, so that two cameras, or a restart, share no id."""
    return count(run % 100_000 * IDS_A_RUN + 1)


@dataclass(slots=True)
class _TrackRecord:
    """What is known of a track besides where it is."""

    drift: Drift | None = None
    no_place_reason: str = ""
    bearing_deg: float | None = None
    picture: Picture | None = None
    pictured_s: float = -math.inf
    pictured_score: float = 0.0
    changes: ChangeCounter = field(default_factory=ChangeCounter)
    changed: bool = False
    """Since its picture was taken."""


class Sightings:
    """Follows candidates through one run of frames. A sighting's id is its detections' track."""

    def __init__(self, settings: Settings, ids: Iterator[int] | None = None) -> None:
        self.motion = Motion(np.eye(3), (0.0, 0.0), 0.0, sure=False, known=False)
        """How the scene moved across the picture in the last update."""
        self._settings = settings
        self._tracker = Tracker(settings.tracking, ids)
        self._records: dict[int, _TrackRecord] = {}
        self._scores: dict[int, ScoreFilter] = {}

    def update(
        self,
        frame: Frame,
        detections: Sequence[Detection],
        *,
        steady: bool = False,
        review: Callable[[People], People] = dict,
        embedding: Callable[[int], bytes] = lambda _: b"",
    ) -> tuple[tuple[Detection, ...], tuple[Sighting, ...]]:
        """Return the detections with their tracks, and the sightings, the strongest first.

        `steady` judges a photo as if it had been steadily in view. `review` may score each track's
        detection again, and `embedding` gives a track's features for its picture.
        """
        height, width = frame.image.shape[:2]
        view = view_of(frame.camera, frame.pose, width, height, self._settings.geo)
        linked = self._tracker.update(frame, detections, view if isinstance(view, View) else None)
        tracks, people, self.motion = self._tracker.tracks, review(linked.people), linked.motion
        self._records = {key: self._records.get(key) or _TrackRecord() for key in tracks}
        params = FilterParams.of(linked.step_s, self._settings)
        self._scores = filter_scores(self._scores, tracks, people, params, guessed=linked.guessed)
        for key, person in people.items():
            track, scores = tracks[key], self._scores[key]
            if steady:
                scores.settle(person)
            if frame.stamp_s >= track.held_until_s:
                track.confirmed |= scores.score > self._settings.decision.alert_threshold
            if track.confirmed:
                self._watch(frame, track, person, params.step_s)
        self._locate(frame, view, people)
        pictures = self._photograph(frame, people, embedding, steady=steady)
        pictures |= self._repeated_picture(frame.stamp_s, people)
        # One that could alert waits for its first picture, so that no alert lacks one.
        sightings = [
            self._sighting(key, people.get(key), pictures.get(key))
            for key, track in tracks.items()
            if self._records[key].picture
            or (key in people and not track.confirmed and frame.stamp_s >= track.held_until_s)
        ]
        reviewed = (_reviewed(each, linked.people, people) for each in linked.detections)
        return tuple(reviewed), tuple(sorted(sightings, key=lambda each: -each.score))

    def _watch(self, frame: Frame, track: Track, person: Detection, step_s: float) -> None:
        """Count a change of look, size or motion, and have it photographed."""
        record, colour = self._records[track.id], mean_colour(frame.image, person.box)
        appearance = Appearance(colour, track.size_px, complex(*track.velocity_px), person.score)
        record.changed |= record.changes.see(appearance, step_s, jumped=track.jumped)
        track.colour = (record.changes.usual or appearance).colour
        track.see_colour(colour)

    def _locate(self, frame: Frame, view: View | str, people: People) -> None:
        found, tracks = list(people.values()), self._tracker.tracks
        for key, bearing_deg in zip(people, bearings_deg(frame, found), strict=True):
            self._records[key].bearing_deg = bearing_deg
        if isinstance(view, str):
            for key in people:
                tracks[key].place, self._records[key].no_place_reason = None, view
            return
        placed = {}
        places = locate(view, found, self._settings.geo, frame.stamp_s)
        for key, place in zip(people, places, strict=True):
            track, record = tracks[key], self._records[key]
            track.place, record.no_place_reason = place, "" if place else NEAR_HORIZON
            if place and (track.confirmed or track.hits > 1):
                record.drift = record.drift or Drift()
                track.place = record.drift.follow(place, view)
                placed[track] = offset_m(view.position, place.position)
        if placed:
            pixels_m = view.resolution_m(np.array(list(placed.values()))).tolist()
            for track, pixel_m in zip(placed, pixels_m, strict=True):
                track.size_m = track.size_px * pixel_m

    def _photograph(
        self, frame: Frame, people: People, embedding: Callable[[int], bytes], *, steady: bool
    ) -> dict[int, Picture]:
        """Take every picture that shows something new, and one that has only grown old."""
        new, old = [], []
        for key, person in people.items():
            record = self._records[key]
            if not self._tracker.tracks[key].confirmed:
                continue
            age_s = frame.stamp_s - record.pictured_s
            clearer = age_s >= LEAST_PICTURE_S and person.score > record.pictured_score + CLEARER
            if record.picture is None or record.changed or clearer:
                new.append(key)
            elif age_s >= self._settings.tracking.picture_interval_s:
                old.append(key)
        new.sort(key=lambda key: self._records[key].picture is not None)
        old.sort(key=lambda key: self._records[key].pictured_s)
        pictures = {}
        for key in new if steady else new[:MOST_PICTURES_A_FRAME] or old[:1]:
            person, record = people[key], self._records[key]
            taken = take_picture(frame.image, person.box, frame.stamp_s)
            pictures[key] = record.picture = replace(taken, embedding=embedding(key))
            record.pictured_s, record.pictured_score = frame.stamp_s, person.score
            record.changed = False
        return pictures

    def _repeated_picture(self, stamp_s: float, people: People) -> dict[int, Picture]:
        """Repeat the picture of one that has just gone, for a decision that was restarting."""
        own = self._settings.tracking
        due = [
            (record.pictured_s, key, record.picture)
            for key, record in self._records.items()
            if record.picture
            and key not in people
            and stamp_s - record.pictured_s >= own.picture_interval_s
            and stamp_s - self._tracker.tracks[key].last_seen_s <= own.memory_s
        ]
        if not due:
            return {}
        _, key, picture = min(due)
        self._records[key].pictured_s = stamp_s
        return {key: picture}

    def _sighting(self, key: int, person: Detection | None, picture: Picture | None) -> Sighting:
        track, record, scores = self._tracker.tracks[key], self._records[key], self._scores[key]
        return Sighting(
            id=key,
            box=person.box if person else track.box,
            score=scores.score,
            uncertainty=scores.uncertainty,
            first_seen_s=track.first_seen_s,
            last_seen_s=track.last_seen_s,
            posture=scores.posture,
            place=track.place,
            no_place_reason=record.no_place_reason,
            picture=picture,
            maturity=scores.maturity,
            best_score=scores.best_score,
            changes=record.changes.count,
            size_m=track.size_m if track.place else None,
            bearing_deg=record.bearing_deg,
        )


def _reviewed(detection: Detection, before: People, after: People) -> Detection:
    """Give a track's leading detection its new score, and its duplicates no more than that."""
    key = detection.track or 0
    if detection is before[key]:
        return after[key]
    is_lower = detection.score <= after[key].score
    return detection if is_lower else replace(detection, score=after[key].score)
