import asyncio
import socket

import httpx
import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.ground.console.access import Access
from drone_autonomy.ground.console.app import create_app
from drone_autonomy.ground.console.server import serving

TOKEN = "correct horse & battery"
SNOW = {"condition": "snow", "holds": True}


def test_the_default_is_loopback_and_asks_for_no_token():
    assert Access.to(FleetSettings().host) == Access("127.0.0.1", "")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "laptop.example"])
def test_any_other_address_gets_a_token_of_its_own(host):
    assert len(Access.to(host).token) >= 16
    assert Access.to(host).token != Access.to(host).token


def test_a_short_token_is_refused():
    with pytest.raises(InputError, match="at least 16"):
        Access.to("127.0.0.1", "1234")


def test_nothing_is_served_without_the_token(serve):
    client = serve(TOKEN)
    for path in ("/", "/main.js", "/api/view", "/?token=wrong", "/?token=é"):
        assert client.get(path).status_code == 401
    assert client.post("/api/conditions", json=SNOW).status_code == 401


def test_the_printed_link_or_a_bearer_header_lets_one_in(serve):
    client = serve(TOKEN)
    assert client.get("/api/view", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
    assert client.get(client.link, follow_redirects=True).url.query == b""
    assert client.post("/api/conditions", json=SNOW).json()["accepted"]


def test_requests_from_another_origin_change_nothing(serve, shared):
    client = serve()
    for origin in ("http://elsewhere.example", "http://127.0.0.1:1", "null"):
        refusal = client.post("/api/conditions", json=SNOW, headers={"Origin": origin})
        assert refusal.status_code == 403
    assert client.get("/api/view", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    with shared.station() as station:
        assert (station.conditions, station.watched_s) == ((), None)


def test_a_foreign_host_name_is_refused(serve):
    client = serve()
    for host in ("elsewhere.example", "127.0.0.1.example", "[", ""):
        assert client.get("/api/view", headers={"Host": host}).status_code == 421
    assert client.get("/", headers={"Host": "localhost:8080"}).is_success


def test_on_a_network_it_answers_to_its_addresses_and_its_own_name_only(shared):
    in_process = httpx.ASGITransport(create_app(shared, Access.to("0.0.0.0", TOKEN)))

    def status(host):
        headers = {"Host": host, "Authorization": f"Bearer {TOKEN}"}
        request = httpx.Request("GET", "http://localhost/", headers=headers)
        return asyncio.run(in_process.handle_async_request(request)).status_code

    hosts = ("192.0.2.1:8080", f"{socket.gethostname()}.local", "elsewhere.example")
    assert [status(host) for host in hosts] == [200, 200, 421]


def test_an_outsized_request_is_refused(serve):
    assert serve().post("/api/conditions", content=b" " * 65_000).status_code == 413


def test_a_port_in_use_is_named(serve, shared):
    port = serve().base_url.port
    with (
        pytest.raises(InputError, match=f"cannot listen on 127.0.0.1:{port}"),
        serving(shared, Access.to("127.0.0.1"), port),
    ):
        pass
