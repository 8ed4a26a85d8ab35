"""Which boxes are one person, and which of them continue which track.

`match` is greedy nearest-neighbour association inside a Gaussian gate, with a test against the
density of clutter (Bar-Shalom and Fortmann, Tracking and Data Association, 1988). Confirmed tracks
choose first, as in the matching cascade of Deep SORT (Wojke et al., 2017). `common_shift` is a
consensus vote over translations. A gap is the absolute logarithm of a ratio.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.tracking.tracks import LOST_AFTER_S, SETTLED_HITS, Track
from drone_autonomy.core.types.detections import Detection

GATE_SIGMAS = 3.0
LEAST_SIZE = 0.008
"""Of the picture's width. A head in the water is small, but moves as fast as a whole body."""
SIZE_RATIO = 2.5
"""Boxes that differ by more than this are different things, unless one lies on the other."""
OVERLAID_SIZE_GAP = 1.5
"""The largest size gap for a box that lies on a track."""
LOST_SCORE_GAP = 1.0
"""The largest score gap at which a lost track is taken up again."""
RIVAL_SCORE_SHARE = 0.8
"""Detections with this share of one's score count as its clutter."""
SIZE_GAP_WEIGHT, STREAK_WEIGHT, MOST_HITS = 2, 2, 5
"""How a pair's fit weighs its size gap, and the track's streak and hits."""

PART_OVERLAP = 0.65
"""The share of the smaller box that must overlap, for it to be a duplicate or a part."""
PART_SCORE_SHARE, PART_AREA_RATIOS = 0.75, (10, 4)
"""The largest ratio of the two areas: below that share of the stronger score, and above it."""

MOST_VOTERS, STEPS_PER_VOTER = 8, 24
VOTER_SIZE_GAP, VOTER_SCORE_SHARE = 0.6, 0.5
"""A track votes only for detections that are this like it."""
SLACK_SIZES = 0.7
"""How far a step may be from the shift and still back it, in box sizes, plus one a second."""
SHIFT_PENALTY = 0.3
"""The support that a shift of the picture's whole width costs, so that short ones win ties."""
LEAST_SUPPORT, SETTLED_BACKING = 0.3, 0.75
FORMATION_FALSE_ALARMS = 0.01
"""Several tracks prove a shift if chance would line them up less often than this."""
NEARER, NEARER_PER_S, SETTLED_NEARER = 0.02, 0.3, 0.6
"""Otherwise, the most look-alikes that may be expected nearer than the shift."""
ORDINARY_SHIFT, ORDINARY_SHIFT_PER_S = 0.03, 0.5
"""Of the picture's width. A longer shift is a sudden pan."""


def group_duplicates(detections: Sequence[Detection]) -> list[int]:
    """Give each detection the index of the one that stands for its person.

    A box that lies mostly inside a stronger one, or round it, is a duplicate or a part. The
    detections must come strongest first.
    """
    left, top, width, height = np.array([each.box for each in detections]).reshape(-1, 4).T
    right, bottom, area = left + width, top + height, width * height
    across = np.minimum(right[:, None], right) - np.maximum(left[:, None], left)
    weak, strong = np.nonzero(np.tril(across > 0, -1))
    down = np.minimum(bottom[weak], bottom[strong]) - np.maximum(top[weak], top[strong])
    smaller, larger = np.minimum(area[weak], area[strong]), np.maximum(area[weak], area[strong])
    score = np.array([each.score for each in detections])
    # A confident box inside a far larger one is rather a person on a raft, or one of a group.
    ratio = np.where(score[weak] < PART_SCORE_SHARE * score[strong], *PART_AREA_RATIOS)
    part = (across[weak, strong] * down > PART_OVERLAP * smaller) & (larger <= ratio * smaller)
    leader = list(range(len(detections)))
    for index, stronger in zip(weak[part].tolist(), strong[part].tolist(), strict=True):
        if leader[index] == index:
            leader[index] = leader[stronger]
    return leader


def match(
    tracks: Sequence[Track],
    people: Sequence[Detection],
    stamp_s: float,
    picture_size: tuple[int, int],
    looks_alike: Callable[[Track, Detection], bool],
) -> dict[int, Track]:
    """Pair indices of `people` with tracks, the likeliest pair first."""
    if not tracks or not people:
        return {}
    least_px = LEAST_SIZE * picture_size[0]
    x, y, size, usual, variance, unseen_s, standing, confirmed = np.array(
        [
            (t.x_px, t.y_px, t.size_px, t.score,
             t.wander_px(stamp_s, least_px) ** 2 + t.camera_variance_px,
             stamp_s - t.last_seen_s, min(t.hits, MOST_HITS) + STREAK_WEIGHT * t.streak,
             t.confirmed)
            for t in tracks
        ]
    ).T  # fmt: skip
    their_x, their_y, their_size, score = _columns(people)
    gate = GATE_SIGMAS * np.sqrt(variance)[:, None]
    row, column = np.nonzero(np.abs(x[:, None] - their_x) < gate)
    squared = (x[row] - their_x[column]) ** 2 + (y[row] - their_y[column]) ** 2
    size_gap = np.abs(np.log(their_size[column] / size[row]))
    score_gap = np.abs(np.log(score[column] / (usual[row] + 1e-6)))
    density = np.exp(-squared / (2 * variance[row])) / (2 * math.pi * variance[row])

    # Among glitter something always lies in the gate, so a match must beat chance.
    rivals = np.searchsorted(np.sort(-score), -RIVAL_SCORE_SHARE * score, side="right")
    beats_chance = density * math.prod(picture_size) > 2 * rivals[column] - 1
    lost = unseen_s[row] > LOST_AFTER_S
    plausible = (
        beats_chance & (size_gap < math.log(SIZE_RATIO)) & ~(lost & (score_gap > LOST_SCORE_GAP))
    )
    on_top = squared < (np.maximum(size[row], their_size[column]) / 2) ** 2
    allowed = (squared < GATE_SIGMAS**2 * variance[row]) & (
        plausible | on_top & (size_gap < OVERLAID_SIZE_GAP)
    )

    fit = density * np.exp(-SIZE_GAP_WEIGHT * size_gap - score_gap) * score[column] * standing[row]
    # Tracks that the operator knows of choose first, so that a stray box cannot take their place.
    turn = np.where(confirmed[row] > 0, lost, 2)
    order = np.lexsort((-fit, turn))
    order = order[allowed[order]]
    pairs: dict[int, Track] = {}
    taken = set()
    for index, person in zip(row[order].tolist(), column[order].tolist(), strict=True):
        track = tracks[index]
        if index not in taken and person not in pairs and looks_alike(track, people[person]):
            pairs[person] = track
            taken.add(index)
    return pairs


def common_shift(
    voters: Sequence[Track],
    people: Sequence[Detection],
    step_s: float,
    picture_size: tuple[int, int],
) -> tuple[tuple[float, float], bool] | None:
    """Find the camera's pan from the people alone: the shift that lays most tracks on detections.

    Also says whether the shift is ordinary for the time that passed, rather than a sudden pan.
    """
    voters = sorted(voters, key=lambda t: -t.score * t.streak)[:MOST_VOTERS]
    if not voters or not people:
        return None
    x, y, size, usual, streak, misses = np.array(
        [(t.x_px, t.y_px, t.size_px, t.score, t.streak, t.misses) for t in voters]
    ).T
    their_x, their_y, their_size, score = _columns(people)
    likeness = np.minimum(score / (usual[:, None] + 1e-6), 1)
    alike = (np.abs(np.log(their_size / size[:, None])) < VOTER_SIZE_GAP) & (
        likeness > VOTER_SCORE_SHARE
    )
    if not alike.any():
        return None
    # Steps in the picture as complex numbers: a row for each voter, its shortest.
    steps = np.where(alike, their_x - x[:, None] + 1j * (their_y - y[:, None]), 1e6)
    nearest = np.arange(len(voters))[:, None], np.argsort(np.abs(steps))[:, :STEPS_PER_VOTER]
    shifts = steps[nearest][alike[nearest]]
    slack = np.maximum(size, LEAST_SIZE * picture_size[0]) * (SLACK_SIZES + step_s)
    misfit = np.abs(shifts[:, None, None] - steps[nearest]) / slack[:, None]
    backing = (np.maximum(1 - misfit**2, 0) * likeness[nearest]).max(axis=2)
    support = backing @ (usual * streak) ** 2 / (((usual * streak) ** 2).sum() + 1e-9)
    best = int(np.argmax(support - SHIFT_PENALTY * np.abs(shifts) / picture_size[0]))
    shift, backers = complex(shifts[best]), backing[best] > 0

    # Among many look-alikes some shift always fits, so it must be unlikely to be chance.
    count = int(backers.sum())
    crowding = math.pi * alike[backers].sum() / count / math.prod(picture_size)
    coincidence = (crowding * slack[backers].max() ** 2) ** (count - 1)
    formation = (
        len(shifts) * math.comb(len(voters) - 1, count - 1) * coincidence < FORMATION_FALSE_ALARMS
    )
    settled = ((streak >= SETTLED_HITS) & (misses == 0) & (backing[best] > SETTLED_BACKING)).any()
    allowed = SETTLED_NEARER if settled else NEARER + NEARER_PER_S * step_s
    near = crowding * abs(shift) ** 2 / count < allowed
    if support[best] > LEAST_SUPPORT and (formation or near):
        ordinary_px = picture_size[0] * (ORDINARY_SHIFT + ORDINARY_SHIFT_PER_S * step_s)
        return (shift.real, shift.imag), abs(shift) < ordinary_px
    return None


def _columns(people: Sequence[Detection]) -> NDArray[np.float64]:
    rows = [(*p.box.centre, max(p.box.width, p.box.height, 1.0), p.score + 1e-6) for p in people]
    return np.array(rows).T
