"""The lines along which to fly over a piece of ground."""

import math
from itertools import pairwise

import numpy as np
import shapely

from drone_autonomy.ground.search_map.patch import areas_of
from drone_autonomy.ground.search_map.survey import Point


def lanes_across(shape: shapely.Polygon, swath_m: float) -> tuple[tuple[Point, Point], ...]:
    """Cover a shape with lines along its longest direction. Each breaks off at a hole or a bay."""
    corners = shapely.get_coordinates(shape.convex_hull)
    sides = np.diff(corners, axis=0)
    sides /= np.linalg.norm(sides, axis=1, keepdims=True)
    normals = sides[:, ::-1] * (-1, 1)
    narrowest = np.ptp(corners @ normals.T, axis=0).argmin()
    axes = np.array([sides[narrowest], normals[narrowest]])
    turned = shapely.transform(shape, lambda points: points @ axes.T).buffer(0)
    start, low, end, high = turned.bounds
    lanes = []
    for near, far in pairwise(np.linspace(low, high, math.ceil((high - low) / swath_m) + 1)):
        spans: list[list[float]] = []
        strip = turned & shapely.box(start - 1, near, end + 1, far)
        for first, _, last, _ in sorted(part.bounds for part in areas_of(strip)):
            if spans and first < spans[-1][1] + swath_m:  # too short a break to fly elsewhere
                spans[-1][1] = max(spans[-1][1], last)
            else:
                spans.append([first, last])
        for span in spans:
            one, other = (np.column_stack([span, [(near + far) / 2] * 2]) @ axes).tolist()
            lanes.append(((one[0], one[1]), (other[0], other[1])))
    return tuple(lanes)
