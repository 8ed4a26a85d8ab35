"""Which sightings are of one person. In doubt they stay apart: a duplicate costs only a glance."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.types.observations import Picture
from drone_autonomy.ground.search.finds import Find, FindView
from drone_autonomy.ground.search.registration import GroundFeatures, ground_features, on_one_spot

LONGEST_DRIFT_S = 60.0
"""A measured drift says little about where someone is after longer than this."""
OTHER_TINT = 25.0
"""CIELAB units. Red and blue clothes lie about 70 apart, and two views of one jacket under 15."""
RIVAL_FACTOR, RIVAL_MARGIN_M = 1.5, 0.5
"""No pair is merged that is this much further apart than either is from someone else."""
REGISTERED_M, WARP_SHARE = 1.2, 0.1
"""How far errors differ within one picture: this much, and this share of the distance across it."""
EDGE_MARGIN_M = 2.0
UNCONFIRMED_M = 2.0
"""Views in two photos are one person beyond this only if the ground round them says so."""
COMPARED_VIEWS = 4
"""A new view is held against the first view of a find and this many of its latest."""

PictureSource = Callable[[str, float], Picture | None]
"""Gives a stored picture by its view's id and its stamp."""


def same_people(
    views: Sequence[FindView], finds: Sequence[Find], within_m: float, pictures: PictureSource
) -> dict[int, Find]:
    """Match the views of one picture with finds, one to one. The keys index `views`."""
    gaps_m = np.array([[_gap_m(view, find, within_m) for find in finds] for view in views])

    @cache
    def is_neighbour(row: int, column: int) -> bool:
        return _may_be_neighbour(views[row], finds[column], pictures)

    # Registering pictures is slow, so only the pairs that would be merged are put to it.
    while True:
        pairs = _paired(views, gaps_m, within_m)
        if not (neighbours := [pair for pair in pairs if is_neighbour(*pair)]):
            return {row: finds[column] for row, column in pairs}
        for pair in neighbours:
            gaps_m[pair] = math.inf


def _paired(
    views: Sequence[FindView], gaps_m: NDArray[np.float64], within_m: float
) -> list[tuple[int, int]]:
    if not np.isfinite(gaps_m).any():
        return []
    if len(views) == 1:  # as every live alert is, which must not wait half a second for SciPy
        return [(0, int(gaps_m.argmin()))]
    from scipy.optimize import linear_sum_assignment

    nearest_m = np.minimum(gaps_m.min(axis=0), gaps_m.min(axis=1)[:, None])
    allowed = np.isfinite(gaps_m) & (gaps_m <= RIVAL_FACTOR * nearest_m + RIVAL_MARGIN_M)
    allowed &= gaps_m <= _registered_within_m(views, gaps_m)[:, None]
    # Squared gaps make the pairing blind to an offset that is common to a whole picture.
    pairs = zip(*linear_sum_assignment(np.where(allowed, gaps_m, within_m) ** 2), strict=True)
    return [(int(row), int(column)) for row, column in pairs if allowed[row, column]]


def _registered_within_m(
    views: Sequence[FindView], gaps_m: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Give the most that each view can be off. The closest pair shows the picture's own error."""
    anchor = views[int(gaps_m.min(axis=1).argmin())]
    apart_m = np.array([_distance_m(view, anchor) if view.place else 0.0 for view in views])
    return np.asarray(gaps_m.min() + REGISTERED_M + WARP_SHARE * apart_m)


def seen_together(one: FindView, other: FindView) -> bool:
    """Whether one camera had both in view. They are then two people, however close."""
    return (
        one.source == other.source
        and one.camera == other.camera
        and one.first_seen_s <= other.last_seen_s
        and other.first_seen_s <= one.last_seen_s
    )


def have_parted(one: FindView, other: FindView, within_m: float) -> bool:
    """Whether two merged views have since proved to be of two people."""
    if seen_together(one, other):
        return True
    at_once = abs(one.unix_s(one.placed_s) - other.unix_s(other.placed_s)) < 2
    if not (one.place and other.place and one.epoch and at_once):
        return False
    return _distance_m(one, other) > max(one.place.error_m + other.place.error_m, within_m)


def tint_of(crop_jpeg: bytes) -> tuple[float, float] | None:
    """Give the colour of what stands out in the middle of a close-up. A grey picture has none."""
    crop = cv2.imdecode(np.frombuffer(crop_jpeg, np.uint8), cv2.IMREAD_COLOR) if crop_jpeg else None
    if crop is None:
        return None
    small = cv2.resize(crop, (22, 22), interpolation=cv2.INTER_AREA)
    chroma = cv2.cvtColor(small, cv2.COLOR_BGR2LAB)[..., 1:].astype(float) - 128
    if np.abs(chroma).max() < 3:
        return None
    middle, rim = chroma[6:16, 6:16].reshape(-1, 2), np.vstack([chroma[0], chroma[-1]])
    contrast = np.linalg.norm(middle - rim.mean(axis=0), axis=1)
    a, b = middle[np.argsort(contrast)[-20:]].mean(axis=0).round(1).tolist()
    return a, b


def _gap_m(view: FindView, find: Find, within_m: float) -> float:
    """Give how far a view lies from a find, or infinity if it cannot be that person."""
    if view.place is None:
        return math.inf
    gaps_m = []
    for other in _compared(find):
        if other.place:
            gap_m = _distance_m(view, other)
            # Near every view, or a chain of small steps would join people who are far apart.
            if gap_m >= min(math.hypot(view.place.error_m, other.place.error_m), within_m):
                return math.inf
            if _other_clothes(view, other) or _outside(view, other) or _outside(other, view):
                return math.inf
            gaps_m.append(gap_m)
    if not gaps_m or any(seen_together(view, other) for other in find.views):
        return math.inf
    return sum(gaps_m) / len(gaps_m)


def _compared(find: Find) -> tuple[FindView, ...]:
    return find.views[0], *find.views[1:][-COMPARED_VIEWS:]


def _may_be_neighbour(view: FindView, find: Find, pictures: PictureSource) -> bool:
    """Judge photos by the ground round them or, where it shows nothing, by a short distance."""
    photos = [other for other in _compared(find) if view.is_photo and other.is_photo]
    own = _ground_round(view, pictures) if photos else None
    grounds = (_ground_round(other, pictures) for other in photos if own)
    answers = {on_one_spot(own, each) for each in grounds if own and each} - {None}
    if answers:
        return not all(answers)
    alike = (other for other in photos if other.place and _is_same_camera(view, other))
    return any(_distance_m(view, other) >= UNCONFIRMED_M for other in alike)


def _ground_round(view: FindView, pictures: PictureSource) -> GroundFeatures | None:
    for shown in view.pictures[:1]:
        if shown.box and view.size and (picture := pictures(view.id, shown.stamp_s)):
            return ground_features(picture.context_jpeg, shown.box, view.size)
    return None


def _is_same_camera(one: FindView, other: FindView) -> bool:
    return (one.size, one.camera) == (other.size, other.camera)


def _other_clothes(one: FindView, other: FindView) -> bool:
    """Compare colours only within one kind of camera: a thermal palette has colours too."""
    if not (one.tint and other.tint and _is_same_camera(one, other)):
        return False
    return math.dist(one.tint, other.tint) > OTHER_TINT


def _outside(view: FindView, photo: FindView) -> bool:
    """Whether a view lies where a photo did not look. It may then be a neighbour, out of frame."""
    if not (view.place and photo.footprint):
        return False
    corners = np.array(
        [offset_m(view.place.position, each) for each in photo.footprint], np.float32
    )
    return bool(cv2.pointPolygonTest(corners, (0, 0), measureDist=True) < -EDGE_MARGIN_M)


def _distance_m(one: FindView, other: FindView) -> float:
    """Measure between two places, after the earlier has drifted on to the time of the later."""
    assert one.place
    assert other.place
    east_m, north_m = offset_m(other.place.position, one.place.position)
    lead_s = one.unix_s(one.placed_s) - other.unix_s(other.placed_s)
    if abs(lead_s) > LONGEST_DRIFT_S or not (one.epoch or one.source == other.source):
        lead_s = 0.0
    earlier = other.place if lead_s > 0 else one.place
    return math.hypot(
        east_m - earlier.drift_east_mps * lead_s, north_m - earlier.drift_north_mps * lead_s
    )
