"""Writes a scenario's river as a Gazebo world, with every mesh and texture, into one folder."""

import math
from pathlib import Path

import jinja2
import numpy as np

from drone_autonomy.sim import river, world
from drone_autonomy.sim.fields import Array, blend
from drone_autonomy.sim.figures.solids import moved
from drone_autonomy.sim.gazebo.meshes import write_mesh, write_solids
from drone_autonomy.sim.scenario import Scenario

TEMPLATE = Path(__file__).with_name("river.sdf.jinja")
PHYSICS_STEP_S = 0.005
WOODS_SHARE = 0.2
"""This much of the texture at each edge is woods, which are stretched over the land beyond."""


def write_world(scenario: Scenario, folder: Path) -> Path:
    reaches = _reaches(scenario)
    _write_ground(folder / "ground.obj", reaches)
    banks = [
        solid
        for reach in reaches
        for solids, at_m in river.scenery(reach)
        for solid in moved(solids, shift=(*at_m, 0))
    ]
    write_solids(folder / "banks.obj", banks)
    for index, figure in enumerate(scenario.figures.values()):
        water_bgr = river.WATER_COLOUR if river.is_afloat(*figure.at_m) else None
        write_solids(folder / f"figure_{index}.obj", river.solids_of(figure), water_bgr)

    east_m, north_m = np.subtract(scenario.route_m[1], scenario.route_m[0])
    template = jinja2.Template(
        TEMPLATE.read_text("utf-8"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    sdf = template.render(
        folder=folder.resolve(),
        scenario=scenario,
        step_s=PHYSICS_STEP_S,
        sun=river.SUN,
        yaw_enu_rad=math.atan2(north_m, east_m),
        camera=world.CAMERA,
        frame_rate_hz=1 / world.FRAME_S,
        field_of_view_rad=math.radians(world.CAMERA_FOV_DEG),
        tilt_rad=world.CAMERA_TILT_RAD,
    )
    (folder / "river.sdf").write_text(sdf, "utf-8")
    return folder / "river.sdf"


def _reaches(scenario: Scenario) -> range:
    """Cover the route and wherever a figure drifts, with one reach to spare at each end."""
    ends = [
        river.place_of(figure, time_s)
        for figure in scenario.figures.values()
        for time_s in (0, scenario.duration_s)
    ]
    reaches = [math.floor(east_m / river.REACH_M) for east_m, _ in (*scenario.route_m, *ends)]
    return range(min(reaches) - 1, max(reaches) + 2)


def _write_ground(path: Path, reaches: range) -> None:
    square = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]], float)
    u, v = square[..., 0], square[..., 1]
    rows: dict[int, Array] = {-1: (1 - v) * WOODS_SHARE, 0: v, 1: 1 - v * WOODS_SHARE}
    tiles = [(reach, row) for reach in reaches for row in rows]
    triangles = river.REACH_M * np.concatenate(
        [np.dstack([u + reach, v + row - 0.5, 0 * u]) for reach, row in tiles]
    )
    uv = np.concatenate([np.dstack([abs(u - reach % 2), rows[row]]) for reach, row in tiles])
    land = river.land_texture() / np.float32(255)
    texture = blend(river.water_texture() / np.float32(255), land[..., :3], land[..., 3])
    write_mesh(path, triangles, np.broadcast_to((0, 0, 1), triangles.shape), uv, texture)
