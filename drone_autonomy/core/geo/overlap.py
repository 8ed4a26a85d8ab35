"""Checks a photo's heading and height by its overlap with the photos before and after it.

The way that the ground moves between two photos must be the way between their fixes. Real cards
hold whole lanes whose tags are half a turn out, and nothing in the tags shows it.
"""

import cmath
import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from drone_autonomy.core.geo.camera import Points, to_rays
from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.geo.rotation import compose, matrix, to_compass, turn
from drone_autonomy.core.types.frames import Datum, Frame, Height, Image, Pose
from drone_autonomy.core.types.geometry import LatLon

MATCHING_PX, FEATURES, LEAST_MATCHES = 640, 1000, 20
LEAST_WAY_M, LEAST_WAY_HEIGHTS = 8.0, 0.12
WAY_SIGMA_M = 1.0
"""Two fixes a few seconds apart share most of their error."""
WRONG_HEADING_RAD = math.radians(45)
SAME_HEIGHT_SHARE = 0.15


class Landmarks(NamedTuple):
    """A photo's corners on level ground, east and north of the camera in units of its height."""

    position: LatLon
    ground: Points
    descriptors: Image


class Parallax(NamedTuple):
    """What one neighbour shows of a photo."""

    heading_error_rad: float
    height_m: float
    sigma_m: float


def landmarks_of(frame: Frame) -> Landmarks | None:
    if not (frame.camera and frame.pose.position and frame.pose.camera_enu):
        return None
    step = max(frame.image.shape[1] // (2 * MATCHING_PX), 1)
    scale = min(MATCHING_PX * step / frame.image.shape[1], 1.0)
    grey = cv2.cvtColor(np.ascontiguousarray(frame.image[::step, ::step]), cv2.COLOR_BGR2GRAY)
    if min(grey.shape) * scale < 64:
        return None
    small = cv2.resize(grey, None, None, scale, scale, cv2.INTER_AREA)
    corners, descriptors = cv2.ORB.create(FEATURES, fastThreshold=10).detectAndCompute(small, None)
    pixels = np.array([each.pt for each in corners]).reshape(-1, 2) * step / scale
    rays = to_rays(frame.camera, pixels) @ matrix(frame.pose.camera_enu).T
    steep = -rays[:, 2] > np.hypot(rays[:, 0], rays[:, 1]) * 0.8
    if steep.sum() < LEAST_MATCHES:
        return None
    ground = rays[steep, :2] / -rays[steep, 2:]
    return Landmarks(frame.pose.position, ground, np.asarray(descriptors, np.uint8)[steep])


def parallax(one: Landmarks | None, other: Landmarks | None) -> Parallax | None:
    """Return what `other` shows of `one`, if they overlap and were taken far enough apart."""
    if not (one and other):
        return None
    way_m = complex(*offset_m(one.position, other.position))
    if abs(way_m) < LEAST_WAY_M:
        return None
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(other.descriptors, one.descriptors, 2)
    clear = [(a.queryIdx, a.trainIdx) for a, b in pairs if a.distance < 0.8 * b.distance]
    if len(clear) < LEAST_MATCHES:
        return None
    theirs, ours = np.transpose(clear)
    fit, agreeing = cv2.estimateAffinePartial2D(
        other.ground[theirs], one.ground[ours], ransacReprojThreshold=0.02
    )
    if fit is None or agreeing.sum() < LEAST_MATCHES or not 0.7 < math.hypot(*fit[0, :2]) < 1.4:
        return None
    way = complex(*fit[:, 2])  # to the ground below the other camera
    if abs(way) < LEAST_WAY_HEIGHTS:
        return None
    return Parallax(abs(cmath.phase(way_m / way)), abs(way_m / way), WAY_SIGMA_M / abs(way))


def checked_pose(pose: Pose, shown: list[Parallax]) -> Pose:
    """Return the pose, checked against its neighbours.

    A heading that all of them contradict is dropped, unless the picture is plainly upside down. A
    height above take-off that they confirm is then also known as a height above the ground.
    """
    if not (shown and pose.camera_enu):
        return pose
    told = next((each for each in pose.heights if each.above is Datum.TAKEOFF), None)
    doubts_m = [
        math.hypot(each.height_m - told.metres, each.sigma_m)
        for each in shown
        if told and abs(each.height_m - told.metres) < SAME_HEIGHT_SHARE * told.metres
    ]
    if (error_rad := min(each.heading_error_rad for each in shown)) > WRONG_HEADING_RAD:
        straight_down = to_compass(pose.camera_enu)[1] < math.radians(-85)
        if not (doubts_m and straight_down and error_rad > math.radians(160)):
            return replace(pose, camera_enu=None)
        pose = replace(pose, camera_enu=compose(pose.camera_enu, turn(0, 0, math.pi)))
    if told and len(doubts_m) == len(shown):
        return replace(
            pose, heights=(*pose.heights, Height(Datum.GROUND, told.metres, min(doubts_m)))
        )
    return pose
