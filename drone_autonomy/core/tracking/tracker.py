"""Gives each detection an identity that holds while the camera moves."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from statistics import fmean, median_low

import numpy as np

from drone_autonomy.core.geo.earth import drifted, offset_m
from drone_autonomy.core.geo.view import View
from drone_autonomy.core.settings.tracking import TrackingSettings
from drone_autonomy.core.tracking.association import common_shift, group_duplicates, match
from drone_autonomy.core.tracking.changes import COLOUR_TOLERANCE, SCORE_RISE
from drone_autonomy.core.tracking.motion import CameraMotion, Motion
from drone_autonomy.core.tracking.pictures import mean_colour
from drone_autonomy.core.tracking.tracks import LOST_AFTER_S, SETTLED_HITS, Track
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame

VELOCITY_FADE_S = 4.0
"""A motion that nothing confirms any more dies away with this time constant."""
ENTERING_S = 0.5
"""How long somebody at the edge is given to come wholly into view, and be known by their look."""
BLIND_PAN = 0.02
"""How far an unseen pan may stray in a second, as a share of the picture's width."""


@dataclass(frozen=True)
class TrackerOutput:
    """One frame's detections with their identities."""

    detections: tuple[Detection, ...]
    """In the order given. Duplicates and parts of one person share a track."""
    people: dict[int, Detection]
    """The strongest detection of each track that was seen."""
    step_s: float
    """The time since the last frame."""
    guessed: bool
    """The links rest on a pan that nothing else bears out, so they are no evidence yet."""
    motion: Motion


class Tracker:
    """Moves every track with the camera, then matches the tracks to the detections."""

    def __init__(self, settings: TrackingSettings, ids: Iterator[int] | None = None) -> None:
        self.tracks: dict[int, Track] = {}
        self._settings = settings
        self._camera = CameraMotion()
        self._pan_px = np.zeros(2)
        """The scene's last known speed across the picture, for when it cannot be seen."""
        self._stamp_s: float | None = None
        self._ids = ids or count(1)

    def update(
        self, frame: Frame, detections: Sequence[Detection], view: View | None = None
    ) -> TrackerOutput:
        step_s = 0.0 if self._stamp_s is None else max(frame.stamp_s - self._stamp_s, 0.0)
        self._stamp_s = stamp_s = frame.stamp_s
        size = frame.image.shape[1], frame.image.shape[0]
        order = sorted(range(len(detections)), key=lambda index: -detections[index].score)
        leader = group_duplicates([detections[index] for index in order])
        heads = sorted(set(leader))
        people = [detections[order[head]] for head in heads]

        self._forget(stamp_s)
        motion = self._camera.update(frame.image, view)
        self._predict(motion, step_s)
        guessed = not motion.sure and self._follow_people(motion, people, step_s, size)
        if view is not None:
            self._seek_by_place(view, stamp_s, size)
        refused: list[tuple[Track, Detection]] = []

        def alike(track: Track, person: Detection) -> bool:
            is_alike = _looks_alike(frame, track, person, steady_scene=motion.sure)
            if not is_alike:
                refused.append((track, person))
            return is_alike

        pairs = match(list(self.tracks.values()), people, stamp_s, size, alike)
        cut_off = [each for track, each in refused if track.misses and _is_at_edge(each, size)]
        unsteady = [each for track, each in refused if not (track.misses or track.colour_steps)]
        for track in set(self.tracks.values()) - set(pairs.values()):
            track.miss(step_s, size)

        ids = {}
        for index, (head, person) in enumerate(zip(heads, people, strict=True)):
            if index in pairs:
                track = pairs[index]
                track.correct(person, stamp_s)
            else:
                track = Track.start(next(self._ids), person, stamp_s)
                track.may_flicker = person in unsteady
                track.held_until_s = stamp_s + ENTERING_S if person in cut_off else -math.inf
                self.tracks[track.id] = track
            ids[head] = track.id
        self._trim()
        named = [
            replace(detections[index], track=ids[leader[rank]]) for rank, index in enumerate(order)
        ]
        return TrackerOutput(
            tuple(each for _, each in sorted(zip(order, named, strict=True))),
            {ids[head]: named[head] for head in heads},
            step_s,
            guessed,
            motion,
        )

    def _predict(self, motion: Motion, step_s: float) -> None:
        if motion.known and step_s > 0:
            self._pan_px = np.array(motion.pan_px) / step_s
        carried = np.zeros(2) if motion.known else self._pan_px * min(step_s, LOST_AFTER_S)
        fade = math.exp(-step_s / VELOCITY_FADE_S)
        self._pan_px *= fade

        tracks = list(self.tracks.values())
        state = np.array([(t.x_px, t.y_px, *t.velocity_px) for t in tracks]).reshape(-1, 4)
        velocities = state[:, 2:] @ motion.warp[:2, :2].T
        centres = motion.apply(state[:, :2]) + velocities * min(step_s, LOST_AFTER_S) + carried
        zoom = math.sqrt(np.linalg.det(motion.warp))
        for track, (x_px, y_px, across, down) in zip(
            tracks, np.hstack([centres, velocities]).tolist(), strict=True
        ):
            kept = fade if track.misses else 1.0
            track.x_px, track.y_px, track.velocity_px = x_px, y_px, (across * kept, down * kept)
            track.width_px *= zoom
            track.height_px *= zoom
            track.camera_variance_px += motion.sigma_px**2

    def _follow_people(
        self, motion: Motion, people: Sequence[Detection], step_s: float, size: tuple[int, int]
    ) -> bool:
        """Where the picture leaves doubt, take the pan from the people. Say if that is a guess."""
        voters = [t for t in self.tracks.values() if t.streak >= 1]
        found = common_shift(voters, people, step_s, size)
        if found is None:
            if not motion.known:
                for track in self.tracks.values():
                    track.camera_variance_px += (BLIND_PAN * size[0]) ** 2 * step_s
            return False
        (across, down), ordinary = found
        if motion.known and math.hypot(across, down) < 2 * motion.sigma_px:
            return False  # it may as well be their own motion, which the tracks should learn
        for track in self.tracks.values():
            track.x_px += across
            track.y_px += down
        if ordinary:
            self._pan_px += np.array([across, down]) / (step_s + 0.1)
        return all(
            t.streak < SETTLED_HITS and math.hypot(across, down) > 2 * t.size_px for t in voters
        )

    def _seek_by_place(self, view: View, stamp_s: float, size: tuple[int, int]) -> None:
        """Expect tracks lost outside the picture at their places, since flow drifts out there."""
        ground = {
            track: offset_m(view.position, drifted(track.place, stamp_s - track.last_seen_s))
            for track in self.tracks.values()
            if track.place and track.is_away(stamp_s, size)
        }
        if ground:
            pixels = np.nan_to_num(view.to_pixels(np.array(list(ground.values()))), nan=-1e6)
            for (track, spot), (x_px, y_px) in zip(ground.items(), pixels.tolist(), strict=True):
                track.expect(x_px, y_px, max(view.pixel_m(*spot), 1e-3))

    def _forget(self, stamp_s: float) -> None:
        memory_s, revisit_s = self._settings.memory_s, self._settings.revisit_s

        def remembered(track: Track) -> bool:
            unseen_s = stamp_s - track.last_seen_s
            if not track.confirmed:
                return unseen_s <= LOST_AFTER_S * min(track.hits, 3) or track.misses < 2
            elsewhere = track.place is not None and track.missing_s <= memory_s
            return unseen_s <= memory_s or (elsewhere and unseen_s <= revisit_s)

        self.tracks = {key: track for key, track in self.tracks.items() if remembered(track)}

    def _trim(self) -> None:
        """Keep to the limit, sparing those in sight and then those that were seen most."""
        excess = len(self.tracks) - self._settings.max_sightings
        if excess > 0:
            unseen = [track for track in self.tracks.values() if track.misses]
            unseen.sort(key=lambda t: t.score * min(t.hits, 30))
            for track in unseen[:excess]:
                del self.tracks[track.id]


def _is_at_edge(person: Detection, size: tuple[int, int]) -> bool:
    (x_px, y_px), (_, _, width, height) = person.box.centre, person.box
    return min(x_px, size[0] - x_px, y_px, size[1] - y_px) < max(width, height)


def _looks_alike(frame: Frame, track: Track, person: Detection, *, steady_scene: bool) -> bool:
    """Compare a confirmed track's colour with a detection's, so that nobody inherits its alert."""
    if track.last_colour is None:
        return True
    colour, steps = mean_colour(frame.image, person.box), track.colour_steps
    apart = min(math.dist(colour, track.colour), math.dist(colour, track.last_colour))
    if track.misses < 2 and not track.away:
        # A splash or a shadow does not go so far at once, unless its colour was never steady.
        is_learning = len(steps) < 2 and (track.may_flicker or not steady_scene)
        return is_learning or apart < 2 * (COLOUR_TOLERANCE + fmean(steps or [0.0]))
    is_lost = frame.stamp_s - track.last_seen_s > LOST_AFTER_S
    is_surer = person.score >= track.best_score + SCORE_RISE
    flicker = median_low((0.0, *steps))  # one large step is no flicker: it was somebody else
    return apart < max(COLOUR_TOLERANCE, 2 * flicker) and not (is_lost and is_surer)
