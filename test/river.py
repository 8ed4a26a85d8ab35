"""Rendered pictures for tests of the real model."""

from functools import cache

import numpy as np

from drone_autonomy.sim.rendered import RenderedWorld
from drone_autonomy.sim.scenario import Scenario, ScenarioFigure
from drone_autonomy.sim.scenes import Grounds, render_scene
from drone_autonomy.sim.world import Demand


@cache
def clip():
    """Ten pictures of a clear river with one swimmer in it, there and back so that they loop."""
    figures = {"swimmer": ScenarioFigure(kind="life_jacket", at_m=(15, 2), look=2)}
    world = RenderedWorld(Scenario(duration_s=9, route_m=((0, 0), (9, 0)), figures=figures))
    pictures = [world.step(Demand((0.5, 0, 0))).image for _ in range(6)]
    return pictures + pictures[-2:0:-1]


@cache
def scene(seed, side=320):
    return render_scene(np.random.default_rng([99, seed]), Grounds(()), side)
