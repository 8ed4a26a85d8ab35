from contextlib import ExitStack, closing

import httpx
import pytest

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.ground.console.access import Access
from drone_autonomy.ground.console.server import serving
from drone_autonomy.ground.station.shared import SharedStation
from test.ground.console.desk import Desk
from test.ground.ground_station import chromium


@pytest.fixture
def shared(tmp_path):
    settings = FleetSettings(search=str(tmp_path / "search"), link_lost_after_s=60)
    with closing(SharedStation(Settings(fleet=settings))) as shared:
        yield shared


@pytest.fixture
def serve(shared):
    """Start the real server on loopback, and give a client for it."""
    with ExitStack() as stack:

        def start(token=""):
            link = stack.enter_context(serving(shared, Access.to("127.0.0.1", token), 0))
            client = httpx.Client(base_url=link.partition("?")[0], trust_env=False, timeout=60)
            client.link = link
            return stack.enter_context(client)

        yield start


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def desk(browser, shared, serve):
    with closing(Desk(browser, shared, serve().link)) as desk:
        yield desk
    assert desk.errors == []
