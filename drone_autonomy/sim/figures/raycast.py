"""Find which solid each pixel sees, under a parallel projection.

Along parallel rays the depth of a plane is linear in the pixel's coordinates, and the thickness
of a ball or rod is the root of a quadratic in them. So all pixels and solids meet in a few matrix
products, with no loop over either.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drone_autonomy.sim.fields import Array
from drone_autonomy.sim.figures.solids import Form, Solid

_MISS = np.float32(-1e9)
_ROUND_AXES = {Form.BALL: 3, Form.ROD: 2, Form.BLOCK: 0}
# Raising local coordinates to these powers gives normals with slightly rounded edges.
_FLATNESS = np.array([(0, 0, 0), (0, 0, 30), (14, 14, 14)], np.float32)


@dataclass(frozen=True)
class Surface:
    """The points seen, one a row. `pixel` indexes the flattened grid."""

    pixel: Array
    solid: Array
    local: Array
    position_m: Array
    normal: Array


class Rays:
    """A grid of rays that covers the solids. `projection` maps metres to (right, down, nearer)."""

    def __init__(
        self, solids: Sequence[Solid], projection: Array, *, samples: int, margin_px: int
    ) -> None:
        self._projection = projection
        self._forms = np.array([solid.form for solid in solids])
        self._axes = np.array([solid.axes for solid in solids])
        centres = np.array([solid.centre for solid in solids]) @ projection.T
        axes = projection @ self._axes
        round_reach = np.hypot(axes[..., 0], axes[..., 1])
        reach = np.choose(
            self._forms[:, None],
            (
                np.hypot(round_reach, axes[..., 2]),
                round_reach + abs(axes[..., 2]),
                abs(axes).sum(2),
            ),
        )
        self.corner_px = np.floor((centres - reach).min(0)[:2]).astype(int) - margin_px
        far_corner = np.ceil((centres + reach).max(0)[:2]).astype(int) + margin_px
        width, height = (far_corner - self.corner_px).tolist()
        self.size_px = width, height
        # Rays a pixel, each way: about `samples` in all, and more for the largest figures.
        density = min((samples / (width * height)) ** 0.5, 3)
        density = round(density) if density > 0.5 else max(2 * density, 0.4)
        self.shape = max(round(height * density), 1), max(round(width * density), 1)
        self._grid = np.ones((3, *self.shape), np.float32)
        self._grid[0] = (np.arange(self.shape[1]) + 0.5) * width / self.shape[1]
        self._grid[1] = (np.arange(self.shape[0])[:, None] + 0.5) * height / self.shape[0]
        self._grid = self._grid.reshape(3, -1)
        self._grid[:2] += self.corner_px[:, None]
        self._to_local = np.linalg.inv(axes)
        self._offset = -(self._to_local @ centres[..., None])
        self._depths = self._cast()

    def silhouette(self) -> Array:
        return np.asarray(self._depths.max(0) > _MISS, np.float32).reshape(self.shape)

    def surface(self) -> Surface:
        nearest = self._depths.max(0)
        pixel = np.flatnonzero(nearest > _MISS)
        solid = self._depths.take(pixel, axis=1).argmax(0)
        seen = self._grid.T[pixel]
        seen[:, 2] = nearest[pixel]
        local = np.einsum("nij,nj->ni", self._to_local.astype(np.float32).take(solid, 0), seen)
        local += self._offset[..., 0].astype(np.float32).take(solid, 0)
        lengths = np.linalg.norm(self._axes, axis=1, keepdims=True)
        to_normal = self._axes / lengths ** np.where(self._forms == Form.BALL, 2, 1)[:, None, None]
        outward = local * abs(local).clip(0.2, 1) ** _FLATNESS[self._forms].take(solid, 0)
        normal = np.einsum("nij,nj->ni", to_normal.astype(np.float32).take(solid, 0), outward)
        normal /= np.sqrt(np.einsum("ni,ni->n", normal, normal))[:, None] + 1e-9
        position = seen @ np.linalg.inv(self._projection).T.astype(np.float32)
        return Surface(pixel, solid, local, position, normal)

    def _cast(self) -> Array:
        """Return, for each solid and ray, how near the ray enters it."""
        origins = np.concatenate([self._to_local[..., :2], self._offset], axis=2)
        headings = self._to_local[..., 2]
        headings = np.where(abs(headings) < 1e-3, 1e-3, headings)
        squares = (self._grid[:, None] * self._grid).reshape(9, -1)
        depths = np.empty((len(self._forms), self._grid.shape[1]), np.float32)
        for form, round_axes in _ROUND_AXES.items():
            chosen = self._forms == form
            if not chosen.any():
                continue
            origin, heading = origins[chosen], headings[chosen]
            spans = [self._slab(origin[:, axis], heading[:, axis]) for axis in range(round_axes, 3)]
            if round_axes:
                spans.append(
                    self._quadric(origin[:, :round_axes], heading[:, :round_axes], squares)
                )
            front, back = spans.pop()
            for other_front, other_back in spans:
                np.minimum(front, other_front, out=front)
                np.maximum(back, other_back, out=back)
            front[front <= back] = _MISS
            depths[chosen] = front
        return depths

    def _slab(self, origin: Array, heading: Array) -> tuple[Array, Array]:
        middle = (-origin / heading[:, None]).astype(np.float32) @ self._grid
        half = (1 / abs(heading[:, None])).astype(np.float32)
        return middle + half, middle - half

    def _quadric(self, origin: Array, heading: Array, squares: Array) -> tuple[Array, Array]:
        speed = (heading**2).sum(1)[:, None]
        closest = -(heading[..., None] * origin).sum(1) / speed
        miss = origin + heading[..., None] * closest[:, None]
        thickness = -(miss.transpose(0, 2, 1) @ miss).reshape(-1, 9)
        thickness[:, 8] += 1
        half = (thickness / speed).astype(np.float32) @ squares
        np.sqrt(np.maximum(half, 0, out=half), out=half)
        middle = closest.astype(np.float32) @ self._grid
        return middle + half, middle - half
