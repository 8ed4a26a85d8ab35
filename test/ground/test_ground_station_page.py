"""An operator in real Chromium, with real ground-station and decision nodes behind the page."""

import json
import time
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.tracking.pictures import take_picture
from drone_autonomy.core.types.decisions import Mode, Verdict
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.io.messages import topics
from drone_autonomy.io.ros.dialect import RCLPY
from test.ground.console.desk import natural_width, press
from test.ground.ground_station import GroundStation, chromium
from test.ground.station.helpers import RIVER, place
from test.nodes import repeating
from test.onboard.scripted import SNOW, observation
from test.waiting import PATIENCE_S, wait_for

pytestmark = pytest.mark.heavy
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=PATIENCE_S * 1000)

PATIENT = (
    "answer_timeout_s=600",
    "stale_after_s=60",
    "max_frame_age_s=30",
    "lost_after_s=60",
    "imagery_s=2",
)
NODES = ["decision", "gateway"]
WATER = np.full((720, 1280, 3), (120, 90, 40), np.uint8)


def look(scores):
    now_s = time.time()
    seen = observation(now_s, scores, SNOW)
    picture = take_picture(WATER, Box(600, 300, 20, 30), now_s)
    sightings = [
        replace(s, picture=picture, place=place(20 * s.id, seen_s=now_s)) for s in seen.sightings
    ]
    pose = Pose(RIVER, 30.0, from_compass(0, -1.2, 0))
    camera = camera_from_fov(1280, 720, 70)
    return replace(seen, sightings=tuple(sightings), pose=pose, camera=camera)


@pytest.fixture
def search(drone, radio, tmp_path):
    """One drone in snow, which sees whatever is put in `scores`, and a tablet."""
    scores, errors = {}, []
    observe, thumbnail = drone.advertise(topics.DETECTIONS), drone.advertise(topics.THUMBNAIL)
    jpeg = take_picture(WATER, Box(0, 0, 9, 9), 0).context_jpeg
    drone.start(*(f"decision.{setting}" for setting in PATIENT), *radio, names=NODES)
    with ExitStack() as stack:
        station = stack.enter_context(GroundStation(tmp_path, "fleet.undo_s=0", *radio))
        stack.enter_context(repeating(lambda: observe(look(dict(scores))), 0.2))
        stack.enter_context(repeating(lambda: thumbnail(RCLPY.jpeg(time.time(), jpeg)), 0.5))
        browser = stack.enter_context(chromium())
        page = browser.new_page(viewport={"width": 1024, "height": 720}, has_touch=True)
        page.set_default_timeout(PATIENCE_S * 1000)
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("request", lambda r: station.url in r.url or errors.append(r.url))
        station.wait_for(lambda view: view["drones"])
        page.goto(station.url)
        yield SimpleNamespace(scores=scores, station=station, page=page)
    assert errors == []


def test_the_operator_asks_again_confirms_releases_rejects_and_changes_their_mind(search, drone):
    page = search.page
    mode = page.locator("#drones [data-part=mode]")
    context = drone.listen(topics.CONTEXT)
    drone.wait_for_state(operator_connected=True)
    natural_width(page, "#drones img")
    page.tap("#open-conditions")
    page.get_by_role("button", name="Snow", exact=True).tap()
    wait_for(lambda: context and context[-1].conditions == ("snow",))
    page.keyboard.press("Escape")

    search.scores[1] = 0.9
    expect(mode).to_have_text("Waiting for you")
    expect(page.locator("#card [data-part=position]")).to_contain_text("41.67000")
    expect(page.locator("#card")).to_contain_text("then decides alone")
    page.tap("#more_imagery")
    wait_for(lambda: any(state.mode is Mode.GATHERING_IMAGERY for state in drone.states))
    expect(page.locator("#views button").nth(1)).to_be_visible()
    page.tap("#confirm")
    drone.wait_for_state(mode=Mode.TRACKING, provisional=False)
    page.get_by_role("button", name="Release").tap()
    drone.wait_for_state(mode=Mode.SEARCHING)

    search.scores[2] = 0.9
    expect(mode).to_have_text("Waiting for you")
    page.tap("#urgent")
    press(page, "r", "reject")
    wait_for(lambda: any(alert.verdict is Verdict.REJECT for alert in drone.alerts))
    page.get_by_role("button", name="1 Rejected").tap()
    press(page, "x", "change")
    press(page, "c", "confirm")
    drone.wait_for_state(mode=Mode.TRACKING, target=2)

    page.tap("#open-files")
    expect(page.locator("#gaps")).to_contain_text("fly again")
    with page.expect_download() as download:
        page.get_by_role("button", name="GeoJSON").tap()
    features = json.loads(download.value.path().read_text())["features"]
    assert [f["properties"].get("status") for f in features].count("confirmed") == 2
    search.station.nodes.stop()
    expect(page.locator("#banner")).to_contain_text("No contact with the ground station")
