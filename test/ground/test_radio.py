"""Real gateways and a real station over TLS, with a relay between them that misbehaves."""

import asyncio
import socket
import stat
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress

import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.decisions import Mode, State, Supervision
from drone_autonomy.ground.radio import listening
from drone_autonomy.ground.station.shared import SharedStation
from drone_autonomy.io.radio.channel import FlightSwitch, Hello, in_background
from drone_autonomy.io.radio.keys import make_key, tls_context
from drone_autonomy.onboard import gateway
from drone_autonomy.onboard.gateway import Gateway, aircraft_identity
from test.onboard.test_downlink import alert
from test.waiting import free_port, wait_for


class Team(ExitStack):
    def __init__(self, folder, radio):
        super().__init__()
        self.folder = folder
        self.settings = load_settings(None, [*radio, f"fleet.journal={folder}/station.sqlite"])
        self.shared = self.enter_context(closing(SharedStation(self.settings)))
        self.listener = self.enter_context(ExitStack())
        self.listen()

    def listen(self):
        self.listener.close()
        self.listener.enter_context(listening(self.shared))

    def drone(self, name="d", identity="a", **changes):
        """Start a gateway that sends its state, and keeps the orders that reach it."""
        orders = []
        drone = Gateway(
            self.settings.radio.model_copy(update=changes), Hello(name, identity), orders.append
        )
        drone.orders = orders

        async def beat():
            while True:
                drone.offer(State(time.time(), Mode.SEARCHING, rule=identity))
                await asyncio.sleep(0.05)

        async def run():
            await asyncio.gather(drone.run(), beat())

        drone.loop = self.enter_context(in_background(run())).get_loop()
        return drone

    def heard(self):
        with self.shared.station() as station:
            return {name: each.state.rule for name, each in station.drones.items() if each.state}

    def enable(self, name="d", *, enable=True):
        with self.shared.station() as station:
            station.enable_flight(name, "operator", enable=enable)


class Relay:
    """Passes bytes between a drone and the station. `meddle` gets those on their way up."""

    def __init__(self, team):
        self.port, self.down, self.calls = free_port(), b"", 0
        self._station = team.settings.radio.port
        team.enter_context(in_background(self._serve()))

    async def meddle(self, data):
        return data

    async def _serve(self):
        async with await asyncio.start_server(self._call, "127.0.0.1", self.port):
            await asyncio.Event().wait()

    async def _call(self, drone_in, drone_out):
        self.calls += 1
        station_in, station_out = await asyncio.open_connection("127.0.0.1", self._station)

        async def up():
            while data := await station_in.read(65536):
                drone_out.write(await self.meddle(data))

        going_up = asyncio.create_task(up())
        with suppress(OSError, asyncio.CancelledError), closing(drone_out), closing(station_out):
            while data := await drone_in.read(65536):
                self.down += data
                station_out.write(data)
        going_up.cancel()


@pytest.fixture
def team(tmp_path, radio):
    with Team(tmp_path, radio) as team:
        yield team


def switches(drone):
    return [order.enable for order in drone.orders if isinstance(order, FlightSwitch)]


def test_an_alert_comes_down_and_orders_go_up(team):
    drone = team.drone()
    drone.loop.call_soon_threadsafe(drone.offer, alert("first", sighting=1))
    wait_for(lambda: any(isinstance(order, Supervision) for order in drone.orders))
    wait_for(lambda: not drone.downlink.alerts_owed)
    with team.shared.station() as station:
        (report,) = station.reports.values()
    assert (report.drone, report.alert.id) == ("d", "first")


def test_two_drones_of_one_name_stay_two_across_a_restart(team):
    first = team.drone(identity="first")
    wait_for(team.heard)
    second = team.drone(identity="second")
    expected = {"d": "first", "d (2)": "second"}
    wait_for(lambda: team.heard() == expected)
    first.loop.call_soon_threadsafe(time.sleep, 1)  # so that the second calls back first
    team.listen()
    time.sleep(1.5)
    assert team.heard() == expected
    wait_for(lambda: not first.fault and not second.fault and time.sleep(0.3) is None)
    team.enable("d (2)")
    assert (wait_for(lambda: switches(second)), switches(first)) == ([True], [])


def test_a_drone_takes_nothing_from_another_teams_station(team, tmp_path):
    drone = team.drone(key=str(tmp_path / "other.key"))
    wait_for(lambda: "another key" in drone.fault)
    assert (drone.orders, team.heard()) == ([], {})


def test_the_station_takes_nothing_from_a_caller_with_another_key(team, tmp_path):
    stranger = team.settings.radio.model_copy(update={"key": str(tmp_path / "other.key")})
    context = tls_context(stranger, station=False)
    context.load_verify_locations(team.settings.radio.key)
    plain = socket.create_connection(("127.0.0.1", stranger.port), timeout=30)
    said = b""
    with suppress(OSError), context.wrap_socket(plain) as call:
        said = call.recv(100)
    assert said == b""


@pytest.mark.parametrize(
    ("tamper", "most"),
    [(lambda data: data[:-1] + bytes([data[-1] ^ 1]), 0), (lambda data: data + data, 1)],
    ids=["altered", "replayed"],
)
def test_a_message_that_was_tampered_with_ends_the_call(team, tamper, most):
    relay = Relay(team)
    drone = team.drone(port=relay.port)
    wait_for(lambda: drone.orders)

    async def once_it_is_sent(data):
        await asyncio.sleep(0.3)
        return tamper(data)

    relay.meddle = once_it_is_sent
    team.enable()
    wait_for(lambda: relay.calls > 1)
    assert len(switches(drone)) <= most


def test_a_recorded_call_cannot_be_played_again(team):
    relay = Relay(team)
    with Team(
        team.folder / "next day",
        [f"radio.port={free_port()}", f"radio.key={team.settings.radio.key}"],
    ) as later:
        team.drone(port=relay.port)
        wait_for(team.heard)
        with socket.create_connection(("127.0.0.1", later.settings.radio.port), 30) as call:
            call.sendall(relay.down)
            with suppress(ConnectionError):
                while call.recv(65536):
                    pass
        assert later.heard() == {}


def test_a_switch_that_was_held_up_can_disable_flight_but_not_enable_it(team, monkeypatch):
    monkeypatch.setattr(gateway, "FRESH_S", 0.5)
    relay = Relay(team)
    drone = team.drone(port=relay.port)
    wait_for(lambda: drone.orders)

    async def slowly(data):
        await asyncio.sleep(1)
        return data

    relay.meddle = slowly
    team.enable()
    time.sleep(0.5)
    team.enable(enable=False)
    assert set(wait_for(lambda: switches(drone))) == {False}


def test_a_key_is_private_and_is_never_replaced(tmp_path):
    path = tmp_path / "keys" / "team.key"
    command = [sys.executable, "-m", "drone_autonomy", "key", "--set", f"radio.key={path}"]
    assert subprocess.run(command, check=False, timeout=60).returncode == 0
    made = path.read_bytes()
    again = subprocess.run(command, check=False, timeout=60, capture_output=True, text=True)
    assert (again.returncode, "already holds a key" in again.stderr) == (2, True)
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (made, 0o600)


def test_no_key_is_made_up_for_a_real_radio(tmp_path):
    path = tmp_path / "team.key"
    radio = load_settings(None, ["radio.station=192.0.2.1", f"radio.key={path}"]).radio
    with pytest.raises(InputError, match="drone-autonomy key"):
        tls_context(radio, station=False)
    path.write_text("not a key")
    with pytest.raises(InputError, match="it is not a key"):
        tls_context(radio, station=False)
    path.unlink()
    make_key(path)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert tls_context(radio, station=False)


def test_an_aircraft_keeps_its_identity_and_shares_it_with_no_other(tmp_path):
    first = aircraft_identity(tmp_path)
    assert aircraft_identity(tmp_path) == first
    (tmp_path / "aircraft_id").unlink()
    assert aircraft_identity(tmp_path) != first
