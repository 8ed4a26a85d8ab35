"""Detections in, sightings out: identity, accumulated score, place and pictures."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from drone_autonomy.core.geo.drift import Drift
from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.geo.projection import NEAR_HORIZON, View, locate, view_of
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.tracking.motion import Motion
from drone_autonomy.core.tracking.pictures import mean_colour, take_picture
from drone_autonomy.core.tracking.score_filter import FilterParams, ScoreFilter, filter_scores
from drone_autonomy.core.tracking.tracker import Tracker
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.core.types.observations import Picture, Sighting

FIRST_PICTURES_A_FRAME = 3
LEAST_PICTURE_S = 0.3


def sighting_ids(run: int) -> Iterator[int]:
    """Count from 1 in a block of the run's own, so that two cameras, or a restart, share no id."""
    return count(run % 100_000 * 100_000_000 + 1)


@dataclass(slots=True)
class _Record:
    """What is known of a track besides where it is."""

    drift: Drift | None = None
    no_place_reason: str = ""
    pictured_s: float = -math.inf
    pictured_score: float = 0.0


class Sightings:
    """Follows candidates through one run of frames. A sighting's id is its detections' track."""

    def __init__(self, settings: Settings, ids: Iterator[int] | None = None) -> None:
        self.motion = Motion(np.eye(3), (0.0, 0.0), 0.0, sure=False, known=False)
        """How the scene moved across the picture in the last update."""
        self._settings = settings
        self._tracker = Tracker(settings.tracking, ids)
        self._records: dict[int, _Record] = {}
        self._scores: dict[int, ScoreFilter] = {}

    def update(
        self, frame: Frame, detections: Sequence[Detection], *, steady: bool = False
    ) -> tuple[tuple[Detection, ...], tuple[Sighting, ...]]:
        """Return the detections with their tracks, and the sightings, the strongest first.

        `steady` judges a photo as if it had been steadily in view.
        """
        view = view_of(frame.camera, frame.pose, frame.image.shape[1], frame.image.shape[0])
        linked = self._tracker.update(frame, detections, view if isinstance(view, View) else None)
        tracks, people, self.motion = self._tracker.tracks, linked.people, linked.motion
        self._records = {key: self._records.get(key) or _Record() for key in tracks}
        params = FilterParams.of(linked.step_s, self._settings)
        self._scores = filter_scores(self._scores, tracks, people, params, guessed=linked.guessed)
        for key, person in people.items():
            if steady:
                self._scores[key].score = person.score
            tracks[key].confirmed |= (
                self._scores[key].score > self._settings.decision.alert_threshold
            )
        self._locate(frame.stamp_s, view, people)
        pictures = self._photograph(frame, people, steady=steady)
        sightings = [
            self._sighting(key, people.get(key), pictures.get(key))
            for key, track in tracks.items()
            if track.confirmed or key in people
        ]
        return linked.detections, tuple(sorted(sightings, key=lambda each: -each.score))

    def _locate(self, stamp_s: float, view: View | str, people: dict[int, Detection]) -> None:
        if isinstance(view, str):
            for key in people:
                self._tracker.tracks[key].place, self._records[key].no_place_reason = None, view
            return
        places = locate(view, list(people.values()), self._settings.geo)
        for key, place in zip(people, places, strict=True):
            track, record = self._tracker.tracks[key], self._records[key]
            record.no_place_reason = "" if place else NEAR_HORIZON
            if place and (track.confirmed or track.hits > 1):
                record.drift = record.drift or Drift(self._settings.geo.height_sigma_share)
                track.place = record.drift.update(stamp_s, place, view.position)
                track.size_m = track.size_px * view.pixel_m(
                    *offset_m(view.position, place.position)
                )
            else:
                track.place = place

    def _photograph(
        self, frame: Frame, people: dict[int, Detection], *, steady: bool
    ) -> dict[int, Picture]:
        """Take first pictures before fresh ones, and few a frame, so that no frame runs late."""
        first, again = [], []
        for key, person in people.items():
            record = self._records[key]
            if not self._tracker.tracks[key].confirmed:
                continue
            age_s = frame.stamp_s - record.pictured_s
            clearer = age_s >= LEAST_PICTURE_S and person.score > record.pictured_score + 0.2
            if math.isinf(age_s):
                first.append(key)
            elif clearer or age_s >= self._settings.tracking.picture_interval_s:
                again.append(key)
        again.sort(key=lambda key: self._records[key].pictured_s)
        pictures = {}
        for key in first if steady else first[:FIRST_PICTURES_A_FRAME] or again[:1]:
            person, record = people[key], self._records[key]
            record.pictured_s, record.pictured_score = frame.stamp_s, person.score
            self._tracker.tracks[key].colour = mean_colour(frame.image, person.box)
            pictures[key] = take_picture(frame.image, person.box, frame.stamp_s)
        return pictures

    def _sighting(self, key: int, person: Detection | None, picture: Picture | None) -> Sighting:
        track, record = self._tracker.tracks[key], self._records[key]
        return Sighting(
            id=key,
            box=person.box if person else track.box,
            score=self._scores[key].score,
            uncertainty=self._scores[key].uncertainty,
            first_seen_s=track.first_seen_s,
            last_seen_s=track.last_seen_s,
            posture=self._scores[key].posture,
            place=track.place,
            no_place_reason=record.no_place_reason,
            picture=picture,
        )
