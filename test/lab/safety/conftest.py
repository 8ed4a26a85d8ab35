import pytest

from drone_autonomy.lab.safety import exhibits
from test.lab.safety.current import current_evidence


@pytest.fixture(autouse=True, scope="module")
def shipped(tmp_path_factory):
    """Stand current evidence in for what ships, so that a new bundle fails only one test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exhibits, "SHIPPED", current_evidence(tmp_path_factory.mktemp("shipped")))
        yield
