import pytest

from drone_autonomy.sim.gazebo.world import OWN_PREFIX


@pytest.fixture
def gazebo():
    """The conda environment that `make install-all` builds."""
    if not (OWN_PREFIX / "bin" / "gz").exists():
        pytest.skip("Gazebo is not installed: run `make install-all`")
    return OWN_PREFIX
