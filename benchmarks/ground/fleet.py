"""Counts the alerts that are lost, doubled or late between real decision nodes and a browser.

  sudo .venv/bin/python -m benchmarks.ground.fleet faults  # a cut link, and kill -9 of either side
  sudo .venv/bin/python -m benchmarks.ground.fleet radio   # 250 kbit/s with 10% loss, beside video

An alert is on the screen at the first frame after its row is in the queue and its crop has loaded.
It exits with 1 if an alert was lost or doubled.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.ground import fleet_network as network
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.decisions import Alert
from drone_autonomy.ground.station.records import Report, report_id
from drone_autonomy.io.journal import Journal
from drone_autonomy.io.radio.keys import make_key
from drone_autonomy.onboard.supervisor import NodeSupervisor

CUT_S = 30
PATIENCE_S = 90
LEFT_OPEN = 20
"""So many alerts go unanswered, to be found in the queue at the end."""
OPERATOR = Path(__file__).with_name("fleet_operator.js")


@dataclass
class Rig:
    """The ground station, the page, and the line to the air."""

    station: NodeSupervisor
    page: Any
    air: subprocess.Popen[str]
    drones: int
    raised: int = 0

    def tell_air(self, line: str) -> None:
        print(line, file=self.air.stdin, flush=True)

    def raise_alerts(
        self, count: int, per_s: float, events: dict[float, Callable[[], Any]]
    ) -> None:
        """Show sightings to the drones in turn, one in five strong. `events` go by elapsed time."""
        timeline = [*events.items(), *((step / per_s, self._show_next) for step in range(count))]
        start_s = time.monotonic()
        for due_s, act in sorted(timeline, key=lambda event: event[0]):
            time.sleep(max(start_s + due_s - time.monotonic(), 0))
            act()

    def _show_next(self) -> None:
        sighting, drone = divmod(self.raised, self.drones)
        self.tell_air(f"see {drone} {sighting} {0.5 if (sighting + drone) % 5 else 0.8}")
        self.raised += 1

    def wait_for(self, condition: str) -> bool:
        """Wait for a JavaScript condition on the page, or on the station's `view`."""
        check = f"""async () => {{
            const view = await fetch("api/view").then((reply) => reply.json(), () => null);
            return view !== null && ({condition});
        }}"""
        deadline_s = time.monotonic() + PATIENCE_S
        while not (met := self.page.evaluate(check)) and time.monotonic() < deadline_s:
            time.sleep(0.5)
        return bool(met)


@contextmanager
def rig(folder: Path, drones: int, keep_open: int) -> Iterator[Rig]:
    settings = load_settings(
        None, [*network.radio(folder), f"fleet.journal={folder}/station.sqlite"]
    )
    make_key(Path(settings.radio.key))
    air_side = [sys.executable, "-m", "benchmarks.ground.fleet_air"]
    command = [*network.IN_THE_AIR, *air_side, str(drones), folder]
    with ExitStack() as stack:
        log = stack.enter_context((folder / "nodes.log").open("wb"))
        station = stack.enter_context(NodeSupervisor(settings, ["ground_station"], output=log))
        air = stack.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log, text=True)
        )
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium")
        )
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        while b"Console:" not in (folder / "nodes.log").read_bytes():
            station.check()
            time.sleep(0.2)
        page.goto(f"http://127.0.0.1:{settings.fleet.port}")
        page.evaluate(OPERATOR.read_text(), keep_open)
        ready = Rig(station, page, air, drones)
        if not ready.wait_for(f"view.drones.filter((drone) => drone.picture).length === {drones}"):
            sys.exit("The drones did not all appear.")
        yield ready


def faults(rig: Rig, alerts: int) -> dict[str, float]:
    """Raise 5 alerts a second: 60% in peace, and the rest across the faults."""
    calm, phases = alerts * 6 // 10, {"no fault": time.time()}
    rig.raise_alerts(calm, 5, {})
    time.sleep(1)
    phases["across the faults"] = time.time()
    events: dict[float, Callable[[], Any]] = {
        0: lambda: network.lose(100),
        CUT_S: lambda: network.lose(0),
        50: rig.station.processes["ground_station"].kill,
        65: lambda: [rig.tell_air(f"kill {drone}") for drone in range(0, rig.drones, 4)],
    }
    rig.raise_alerts(alerts - calm, (alerts - calm) / 80, events)
    return phases


def radio(rig: Rig, alerts: int) -> dict[str, float]:
    """Raise an alert every 5 seconds, and cut the link near the end."""
    calm, phases = alerts * 3 // 4, {"narrow link": time.time()}
    frames = rig.page.evaluate("operator.report().pictures")
    rig.raise_alerts(calm, 0.2, {})
    time.sleep(5)
    frames = rig.page.evaluate("operator.report().pictures") - frames
    print(f"video: {frames} pictures arrived, of {5 * calm * rig.drones} offered")
    phases["across a cut"] = time.time()
    events = {0.0: lambda: network.lose(100), CUT_S: lambda: network.lose(10)}
    rig.raise_alerts(alerts - calm, 0.2, events)
    return phases


def audit(folder: Path, rig: Rig, page: dict[str, Any], phases: dict[str, float]) -> bool:
    """Compare the drones' journals with the station's, and with what the page showed."""
    flown: dict[str, Alert] = {}
    for name in (f"drone_{number}" for number in range(rig.drones)):
        with closing(Journal(folder / name / "journal.sqlite")) as journal:
            alerts = [alert for alert in journal.read(Alert) if alert.sighting is not None]
        flown |= {report_id(name, alert.id): alert for alert in alerts}
    with closing(Journal(folder / "station.search" / "station.sqlite")) as journal:
        filed = [report for report in journal.read(Report) if report.alert.sighting is not None]
    copies = Counter((report.drone, report.alert.sighting) for report in filed)
    still_open = sorted(id_ for id_, alert in flown.items() if alert.open)
    flaws = {
        "lost": rig.raised
        - len({(r.drone, r.alert.sighting) for r in filed if r.id in page["shown"]}),
        "doubled": copies.total() - len(copies),
        "asked again after an answer": len(page["returned"]),
        "answers lost": len(set(still_open) - set(page["kept"])),
        "open but not in the queue once": sum(page["rows"].count(id_) != 1 for id_ in page["kept"]),
    }
    print(f"{rig.drones} drones, {len(flown)} alerts, {len(still_open)} left open")
    print(", ".join(f"{name}: {count}" for name, count in flaws.items()))
    starts = list(phases.values())
    for name, start_s, end_s in zip(phases, starts, [*starts[1:], np.inf], strict=True):
        delays_ms = [
            1000 * (page["shown"].get(id_, np.inf) - alert.raised_s)
            for id_, alert in flown.items()
            if start_s <= alert.raised_s < end_s
        ]
        median, p95, worst = np.percentile(delays_ms, [50, 95, 100], method="higher")
        figures = f"median {median:.0f} ms, p95 {p95:.0f} ms, worst {worst:.0f} ms"
        print(f"alert to screen, {name} ({len(delays_ms)} alerts): {figures}")
    return not any(flaws.values())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("scenario", choices=["faults", "radio"])
    parser.add_argument("--drones", type=int)
    parser.add_argument("--alerts", type=int)
    parser.add_argument("--keep", type=Path, help="a new folder for the journals and the log")
    options = parser.parse_args()
    network.move_to_the_ground()
    scenario, drones, alerts = {"faults": (faults, 20, 1000), "radio": (radio, 1, 32)}[
        options.scenario
    ]
    drones, alerts = options.drones or drones, options.alerts or alerts
    if scenario is radio:
        network.narrow(250)
        network.lose(10)
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(exist_ok=not options.keep)
        with rig(folder, drones, min(LEFT_OPEN, alerts // 4)) as flying:
            phases = scenario(flying, alerts)
            flying.wait_for(f"operator.isDone(view, {alerts})")
            time.sleep(5)
            page = flying.page.evaluate("operator.report()")
        sys.exit(not audit(folder, flying, page, phases))


if __name__ == "__main__":
    main()
