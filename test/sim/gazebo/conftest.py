from pathlib import Path

import pytest

PREFIX = Path(__file__).parents[3] / ".tools" / "gazebo"


@pytest.fixture
def gazebo():
    """The conda environment that `make install-all` builds."""
    if not (PREFIX / "bin" / "gz").exists():
        pytest.skip("Gazebo is not installed: run `make install-all`")
    return PREFIX
