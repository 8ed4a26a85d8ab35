import pytest

from drone_autonomy.ground.search.record import Search


@pytest.fixture
def search(tmp_path):
    with Search(tmp_path / "search") as opened:
        yield opened
