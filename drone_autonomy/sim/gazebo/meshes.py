"""The renderer's solids as a mesh that Gazebo can draw."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import ConvexHull

from drone_autonomy.sim.fields import Array, to_bytes
from drone_autonomy.sim.figures.solids import Form, Solid

CLARITY_M = 0.45
"""The depth at which water has taken most of a thing's colour."""
_SIDES = 8


def write_solids(path: Path, solids: Sequence[Solid], water_bgr: Array | None = None) -> None:
    """Write an OBJ file, and a palette with one pixel for each solid.

    The river is opaque, so what lies under it is pressed onto the surface and faded by its depth.
    """
    triangles, normals, palette = [], [], []
    for solid in solids:
        unit = _unit_triangles(solid.form)
        corners = unit @ solid.axes.T + solid.centre
        outward = unit @ np.linalg.inv(solid.axes)
        colour = np.array(solid.paint.colour)
        if water_bgr is not None:
            sunk = corners[..., 2] < 0
            corners[sunk, 2] = 0.03 * np.exp(corners[sunk, 2])
            outward[sunk] = 0, 0, 1
            clear = math.exp(min(solid.centre[2], 0) / CLARITY_M)
            colour = clear * colour + (1 - clear) * water_bgr
        triangles.append(corners)
        normals.append(outward / np.linalg.norm(outward, axis=-1, keepdims=True))
        palette.append(colour)
    pixel = np.repeat(np.arange(len(solids)), [3 * len(each) for each in triangles])
    uv = np.column_stack([(pixel + 0.5) / len(solids), np.full(len(pixel), 0.5)])
    write_mesh(path, np.concatenate(triangles), np.concatenate(normals), uv, np.array([palette]))


def write_mesh(path: Path, triangles: Array, normals: Array, uv: Array, texture: Array) -> None:
    """Write triangles as `path`, with their texture beside it as a PNG file."""
    cv2.imwrite(str(path.with_suffix(".png")), to_bytes(texture, 255))
    with path.open("w", encoding="ascii") as file:
        np.savetxt(file, triangles.reshape(-1, 3), "v %.4f %.4f %.4f")
        np.savetxt(file, normals.reshape(-1, 3), "vn %.3f %.3f %.3f")
        np.savetxt(file, uv.reshape(-1, 2), "vt %.6f %.6f")
        corners = np.arange(1, 3 * len(triangles) + 1).repeat(3).reshape(-1, 9)
        np.savetxt(file, corners, "f" + " %d/%d/%d" * 3)


@cache
def _unit_triangles(form: Form) -> Array:
    """Return the triangles of a unit shape, each anticlockwise from outside."""
    turns = np.linspace(0, math.tau, _SIDES, endpoint=False)
    if form is Form.BLOCK:
        points = np.array(list(product((-1.0, 1.0), repeat=3)))
    else:
        rings = [(1.0, -1.0), (1.0, 1.0)]
        if form is Form.BALL:
            rings = [(math.sin(angle), math.cos(angle)) for angle in np.linspace(0.2, 2.94, 6)]
        points = np.array([(r * math.cos(t), r * math.sin(t), z) for r, z in rings for t in turns])
    triangles: Array = points[ConvexHull(points).simplices]
    inside_out = np.linalg.det(triangles) < 0
    triangles[inside_out] = triangles[inside_out, ::-1]
    return triangles
