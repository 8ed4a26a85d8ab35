"""The station's CPU time as unanswered alerts pile up, and the pace of a review in Chromium."""

import shutil
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.core.tracking.pictures import take_picture
from drone_autonomy.core.types.decisions import Alert, Mode, Priority, State
from drone_autonomy.core.types.geometry import Box, LatLon, Place
from drone_autonomy.ground.console.access import Access
from drone_autonomy.ground.console.server import serving
from drone_autonomy.ground.console.view import view
from drone_autonomy.ground.search.finds import FindView, PictureRef
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.station.shared import SharedStation
from drone_autonomy.ground.station.station import Station
from drone_autonomy.io.journal import Journal

DRONES, ALERTS_A_SECOND, VERDICTS = 20, 5, 40
RNG = np.random.default_rng(0)
BOX = Box(300, 200, 20, 30)
PICTURE = take_picture(RNG.integers(90, 130, (480, 640, 3), np.uint8), BOX, 0.0)
REVIEWER = """async (verdicts) => {
    const [card, reject] = ["card", "reject"].map((id) => document.getElementById(id));
    const until = async (met) => { while (!met()) await new Promise((go) => setTimeout(go, 5)); };
    const waits = [];
    await until(() => !card.hidden && !reject.disabled);
    while (waits.length < verdicts) {
        const [key, start] = [card.dataset.key, performance.now()];
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "r", bubbles: true }));
        await until(() => card.dataset.key !== key && !reject.disabled);
        waits.push(performance.now() - start);
    }
    return waits;
}"""


def somewhere() -> Place:
    return Place(moved(LatLon(41.67, -86.25), *RNG.uniform(0, 4000, 2).tolist()), 4.0)


def flood(folder: Path, alerts: int) -> float:
    """Give the CPU seconds for alerts that nobody answers, with a heartbeat and a page for each."""
    with Search(folder) as search, closing(Journal(folder / "station.sqlite")) as journal:
        station, started_s = Station(FleetSettings(), search, journal, 0.0), time.process_time()
        for number in range(alerts):
            now_s, drone = number / ALERTS_A_SECOND, f"drone_{number % DRONES}"
            seen = {"sighting": number, "score": RNG.uniform(0.35, 1), "place": somewhere()}
            basics = str(number), 1, now_s, now_s, "AR3", Priority.LOW, "Possible person."
            station.advance(now_s)
            station.on_state(drone, State(now_s, Mode.SEARCHING))
            station.on_alert(drone, Alert(*basics, pictures=(PICTURE,), **seen))
            station.supervision()
            view(station)
        return time.process_time() - started_s


def review(folder: Path, finds: int) -> str:
    with Search(folder) as search, search.database.transaction():
        for number in range(finds):
            shown = {"place": somewhere(), "pictures": (PictureRef(0.0, BOX),)}
            seen = FindView(str(number), f"/{number // 2}.jpg", RNG.uniform(0.35, 1), 0, 0, **shown)
            search.finds.add([seen], {seen.id: [PICTURE]})
    settings, started_s = Settings(fleet=FleetSettings(search=str(folder))), time.process_time()
    with (
        closing(SharedStation(settings, publish=lambda _: None)) as shared,
        serving(shared, Access.to("127.0.0.1"), 0) as link,
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(link)
        page.locator("#card").wait_for(timeout=120_000)
        opened_s = time.process_time()
        median_ms, worst_ms = np.percentile(page.evaluate(REVIEWER, VERDICTS), [50, 100])
        each_ms = 1000 * (time.process_time() - opened_s) / VERDICTS
    return (
        f"{opened_s - started_s:.1f} s of CPU to open, {each_ms:.0f} ms a verdict; from a key to "
        f"the next card's live buttons: median {median_ms:.0f} ms, worst {worst_ms:.0f} ms"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        for alerts in (500, 5000) if "review" not in sys.argv else ():
            print(f"{alerts} alerts: {flood(Path(temporary, f'a{alerts}'), alerts):.1f} s of CPU")
        for finds in (100, 10_000):
            print(f"{finds} finds: {review(Path(temporary, f'f{finds}'), finds)}")


if __name__ == "__main__":
    main()
