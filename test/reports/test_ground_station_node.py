import signal
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest

from drone_autonomy.core.types.decisions import Mode
from test.ground.ground_station import GroundStation
from test.nodes import Drone
from test.onboard.scripted import SNOW, seeing
from test.waiting import PATIENCE_S, wait_for

PATIENT = [f"decision.{name}=60" for name in ("answer_timeout_s", "stale_after_s", "lost_after_s")]


@pytest.fixture
def station(ros_domain, tmp_path, radio):
    with GroundStation(
        tmp_path, *radio, "fleet.undo_s=0", "fleet.intervention_budget=1"
    ) as station:
        yield station


def sightings(view):
    return [entry for entry in view["queue"] if entry["is_sighting"]]


def test_a_saturated_operator_leaves_the_weaker_alert_to_its_drone(station, probe, tmp_path, radio):
    with ExitStack() as stack:
        first, second = (stack.enter_context(Drone(probe, tmp_path, ns)) for ns in ("", "/team/b"))
        for drone, score in ((first, 0.95), (second, 0.88)):
            drone.start(*PATIENT, *radio, names=["decision", "gateway"])
            stack.enter_context(seeing(drone, {1: score}, SNOW))
        second.wait_for_state(mode=Mode.TRACKING, provisional=True, operator_connected=False)
        first.wait_for_state(mode=Mode.AWAITING_OPERATOR)

        (provisional,) = station.wait_for(lambda v: [e for e in v["queue"] if e["provisional"]])
        assert provisional["reports"][0]["drone"] == "team/b"
        station.answer(provisional, "reject")
        second.wait_for_state(mode=Mode.SEARCHING)


def test_open_alerts_are_there_once_after_either_side_is_killed(station, drone, radio):
    def ids(view):
        return sorted(report["id"] for entry in sightings(view) for report in entry["reports"])

    drone.start(*PATIENT, *radio, names=["decision", "gateway"])
    scores = {1: 0.5}
    with seeing(drone, scores, SNOW):
        station.wait_for(sightings)
        station.kill()
        scores[2] = 0.5
        before = station.wait_for(lambda view: len(ids(view)) == 2 and ids(view))

        for process in list(drone.nodes.processes.values()):
            process.kill()
            process.wait()
        scores[3] = 0.5
        after = station.wait_for(lambda view: len(ids(view)) >= 3 and ids(view))
        assert (len(after), set(before) < set(after)) == (3, True)

        for entry in station.wait_for(sightings):
            station.answer(entry, "reject")
        wait_for(lambda: len({alert.id for alert in drone.alerts if not alert.open}) == 3)
        assert station.wait_for(lambda view: not ids(view))


def test_the_command_prints_a_link_that_works_and_stops_cleanly(tmp_path, monkeypatch, radio):
    monkeypatch.setenv("DRONE_AUTONOMY_TOKEN", "sixteen-letters-or-more")
    command = [sys.executable, "-m", "drone_autonomy", "console", "--port", "0"]
    command += [
        "--set",
        f"fleet.journal={tmp_path / 'station.sqlite'}",
        *(f"--set={each}" for each in radio),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as console:
        try:
            link = console.stdout.readline().split()[-1]
            assert link.startswith("http://127.0.0.1:")
            with httpx.Client(trust_env=False, follow_redirects=True, timeout=PATIENCE_S) as client:
                assert client.get(link.partition("?")[0]).status_code == 401
                assert "Search console" in client.get(link).text
        finally:
            console.send_signal(signal.SIGTERM)
    assert console.returncode == 0
