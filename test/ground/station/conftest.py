import pytest

from test.ground.station.helpers import Search


@pytest.fixture
def search(tmp_path):
    search = Search(tmp_path / "station.sqlite", intervention_budget=2)
    yield search
    search.close()
