import numpy as np
import pytest

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.reliability.canopy import canopy
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.core.types.observations import CANOPY_GRID
from drone_autonomy.sim.rendered import RenderedWorld
from drone_autonomy.sim.scenario import Scenario
from drone_autonomy.sim.weather import spoil
from drone_autonomy.sim.world import Demand


@pytest.mark.parametrize("fog", [0.0, 0.3])
def test_woods_are_canopy_even_in_haze_and_the_shore_and_the_river_are_not(fog):
    over_the_bank = Scenario(duration_s=1, route_m=((0, 17), (1, 17)))
    image = RenderedWorld(over_the_bank).step(Demand()).image
    if fog:
        image = spoil(image, "fog", fog, np.random.default_rng(0))
    output, _ = PersonDetector(DetectorSettings(threads=1)).detect(image)
    grid = np.frombuffer(canopy(image, output), np.uint8).reshape(CANOPY_GRID) / 255
    assert grid[:, :3].mean() > 0.5  # from here the map gives no credit
    assert grid[:, 9:].mean() < 0.15
