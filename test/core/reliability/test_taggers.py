import numpy as np
import pytest

from drone_autonomy import Detector
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.frames import Frame, Pose
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.core.types.reliability import REGION_GRID
from drone_autonomy.io.pictures import read_image
from drone_autonomy.sim.rendered import RenderedWorld
from drone_autonomy.sim.scenario import Scenario
from drone_autonomy.sim.weather import spoil
from drone_autonomy.sim.world import Demand

SETTINGS = load_settings(None, ["detector.threads=1"])


def canopy(image):
    seen = Perception(SETTINGS).observe_photo(Frame(0, image, pose=Pose(LatLon(0, 0))))
    return np.frombuffer(seen.canopy, np.uint8).reshape(REGION_GRID) / 255


def over_the_bank(fog, seed=0):
    image = RenderedWorld(Scenario(duration_s=1, route_m=((0, 17), (1, 17)))).step(Demand()).image
    return canopy(spoil(image, "fog", fog, np.random.default_rng(seed)) if fog else image)


@pytest.mark.parametrize("fog", [0.0, 0.3])
def test_woods_are_canopy_even_in_haze_and_the_shore_and_the_river_are_not(fog):
    grid = over_the_bank(fog, seed=1)
    assert grid[:, :3].mean() > 0.7
    assert grid[:, 9:].mean() < 0.15


def test_woods_are_canopy_under_patches_of_fog():
    """The patches can pass for crowns over open ground too. That costs credit, and claims none."""
    assert over_the_bank(0.3)[:, :3].mean() > 0.7


def test_real_woods_are_canopy_and_a_rough_field_is_not(shared_data):
    woods, field = (
        canopy(read_image(shared_data / "backgrounds" / f"{name}.webp"))
        for name in ("brighton_beach_01", "decatur_farm_45")
    )
    assert woods[:, :11].mean() > 0.8
    assert field.mean() < 0.1


def test_real_water_is_told_from_land_and_thermal_names_neither_it_nor_the_light(shared_data):
    detector = Detector(SETTINGS)

    def covariates(source):
        photo = read_image(min((shared_data / "people" / "val").glob(f"{source}*")))
        return {each.name: each.value for each in detector.detect(photo).reliability.covariates}

    assert covariates("water")["terrain_water"] > 0.5 > covariates("campus")["terrain_water"]
    assert not {"terrain_water", "low_light", "fog"} & set(covariates("thermal"))
