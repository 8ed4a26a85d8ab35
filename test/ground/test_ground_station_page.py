"""An operator in real Chromium, with real ground-station and decision nodes behind the page."""

import json
import time
from contextlib import ExitStack, closing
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
from drone_autonomy.ground.station.records import Change, Reply
from drone_autonomy.io.journal import Journal
from drone_autonomy.io.messages import topics
from drone_autonomy.io.ros.dialect import RCLPY
from test.close_ups import BLUE, GREEN, ORANGE, RED, close_up
from test.ground.ground_station import GroundStation, chromium
from test.ground.station.helpers import RIVER, place
from test.nodes import repeating
from test.onboard.scripted import SNOW, observation
from test.waiting import PATIENCE_S, wait_for

pytestmark = pytest.mark.heavy
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=PATIENCE_S * 1000)

MARKUP = "<img src=x onerror=alert(1)><b>Zoë</b>"
PATIENT = ("answer_timeout_s=600", "stale_after_s=60", "lost_after_s=60", "imagery_s=2")
WATER = np.full((720, 1280, 3), (120, 90, 40), np.uint8)
COUNT_SOUNDS = """
    window.sounds = 0;
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (...at) { sounds++; start.apply(this, at); };
"""


def look(scores, pictures):
    now_s = time.time()
    seen = observation(now_s, scores, replace(SNOW, reasons=(f"snow {MARKUP}",)))
    picture = take_picture(WATER, Box(600, 300, 20, 30), now_s)
    sightings = [
        replace(s, picture=pictures.get(s.id, picture), place=place(20 * s.id))
        for s in seen.sightings
    ]
    pose = Pose(RIVER, 30.0, from_compass(0, -1.2, 0))
    camera = camera_from_fov(1280, 720, 70)
    return replace(seen, sightings=tuple(sightings), pose=pose, camera=camera)


@pytest.fixture
def search(drone, tmp_path):
    """One drone in snow, which sees whatever is put in `scores`, and a tablet."""
    scores, pictures, errors = {}, {}, []
    observe, thumbnail = drone.advertise(topics.DETECTIONS), drone.advertise(topics.THUMBNAIL)
    jpeg = take_picture(WATER, Box(0, 0, 9, 9), 0).context_jpeg
    drone.start(*(f"decision.{setting}" for setting in PATIENT), names=["decision"])
    with ExitStack() as stack:
        station = stack.enter_context(GroundStation(tmp_path, "fleet.undo_s=2"))
        stack.enter_context(repeating(lambda: observe(look(dict(scores), pictures)), 0.2))
        stack.enter_context(repeating(lambda: thumbnail(RCLPY.jpeg(time.time(), jpeg)), 0.5))
        browser = stack.enter_context(chromium())
        page = browser.new_page(viewport={"width": 1024, "height": 720}, has_touch=True)
        page.set_default_timeout(PATIENCE_S * 1000)
        page.add_init_script(COUNT_SOUNDS)
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("request", lambda r: station.url in r.url or errors.append(r.url))
        station.wait_for(lambda view: view["drones"])
        page.goto(station.url)
        yield SimpleNamespace(scores=scores, pictures=pictures, station=station, page=page)
    assert errors == []


def has_loaded(page, selector):
    return wait_for(lambda: page.locator(selector).evaluate("image => image.naturalWidth"))


def journalled(search, folder, kind):
    search.station.nodes.stop()
    with closing(Journal(folder / "station.sqlite")) as journal:
        return journal.read(kind)


def test_the_operator_asks_for_imagery_confirms_releases_and_rejects(search, drone, tmp_path):
    page = search.page
    mode = page.locator("#drones [data-part=mode]")
    page.get_by_placeholder("Your name").tap()
    page.get_by_placeholder("Your name").fill(MARKUP)
    page.keyboard.press("Enter")
    drone.wait_for_state(operator_connected=True)
    has_loaded(page, "#drones img")

    search.scores[1] = 0.8
    expect(page.locator("#alert [data-part=rule]")).to_have_text("AR2")
    expect(page.locator("#alert [data-part=reason]")).to_contain_text(MARKUP)
    expect(page.locator("#alert [data-part=position]")).to_contain_text("41.67000")
    expect(page.locator("#alert [data-part=clock]")).to_contain_text("left")
    expect(mode).to_have_text("Waiting for you")
    has_loaded(page, ".pictures > [data-part=crop]")
    has_loaded(page, ".pictures > [data-part=context]")
    wait_for(lambda: page.evaluate("sounds"))

    page.tap("#more_imagery")
    wait_for(lambda: any(state.mode is Mode.GATHERING_IMAGERY for state in drone.states))
    expect(page.locator("[data-part=views] button").nth(1)).to_be_visible()

    page.fill("#note", MARKUP)
    page.tap("#confirm")
    drone.wait_for_state(mode=Mode.TRACKING, provisional=False)
    expect(mode).to_have_text("Tracking")
    expect(page.locator("#marks [data-tone=confirm]")).to_have_count(1)

    page.get_by_role("button", name="Release").tap()
    drone.wait_for_state(mode=Mode.SEARCHING)

    search.scores[2] = 0.8
    expect(mode).to_have_text("Waiting for you")
    expect(page.locator("#reject")).to_be_enabled()
    page.keyboard.press("r")
    drone.wait_for_state(mode=Mode.SEARCHING)
    wait_for(lambda: any(alert.verdict is Verdict.REJECT for alert in drone.alerts))

    page.tap("#open-log")
    expect(page.locator("#lines")).to_contain_text(MARKUP)
    assert page.locator("b, img[src=x]").count() == 0
    replies = journalled(search, tmp_path, Reply)
    assert [r.verdict for r in replies] == ["more_imagery", "confirm", "release", "reject"]
    assert (replies[1].operator, replies[1].note) == (MARKUP, MARKUP)


def test_orders_conditions_exports_a_lost_link_and_undo(search, drone, tmp_path):
    page = search.page
    context = drone.listen(topics.CONTEXT)
    page.get_by_role("button", name="snow", exact=True).tap()
    wait_for(lambda: context and context[-1].conditions == ("snow",))

    page.tap("#drones [data-part=open]")
    page.get_by_label("Always ask").check()
    page.get_by_label("Track alone").fill("0.9")
    page.get_by_role("button", name="Apply").tap()
    drone.wait_for_state(always_ask=True, detect_threshold=0.9)

    search.scores[1] = 0.95
    expect(page.locator("#alert [data-part=rule]")).to_have_text("AR2")
    expect(page.locator("#searched path").first).to_be_visible()
    page.tap("#open-survey")
    has_loaded(page, "#sheet")
    expect(page.locator("#gaps")).to_contain_text("fly again")
    with page.expect_download() as download:
        page.get_by_role("button", name="GeoJSON").tap()
    features = json.loads(download.value.path().read_text())["features"]
    assert {"sighting", "gap"} <= {feature["properties"]["kind"] for feature in features}
    page.keyboard.press("Escape")

    drone.nodes.stop()
    expect(page.locator("#drones [data-part=mode]")).to_have_text("LINK LOST")
    page.tap("#reject")
    expect(page.locator("#last")).to_contain_text("waiting for the link")
    expect(page.locator("#entries")).not_to_contain_text("0.95")
    page.tap("#undo")
    expect(page.locator("#entries")).to_contain_text("0.95")

    changes = journalled(search, tmp_path, Change)
    assert [change.text for change in changes] == [
        "Conditions: snow",
        "drone_1: always ask before tracking; detect threshold: 0.9",
    ]
    expect(page.locator("#banner")).to_contain_text("No contact with the ground station")


def test_a_fourth_buoy_ranks_low_and_the_described_person_rises_above_it(search, drone):
    page, rows = search.page, search.page.locator("#entries li")
    search.pictures.update(dict.fromkeys(range(1, 5), close_up(ORANGE)))
    search.pictures.update({5: close_up(GREEN), 6: close_up(RED, BLUE)})
    search.scores.update({1: 0.8, 2: 0.8, 3: 0.8})
    queue = search.station.wait_for(lambda view: view["waiting"] == 4 and view["queue"])
    for entry in queue[:3]:
        assert search.station.answer(entry, "reject")["accepted"]
    wait_for(lambda: len({a.id for a in drone.alerts if a.verdict is Verdict.REJECT}) == 3)
    search.scores.update({4: 0.8, 5: 0.6, 6: 0.4})
    expect(rows).to_have_count(4)
    rows.nth(1).tap()
    expect(page.locator("#alert [data-part=title]")).to_contain_text("Low priority")
    expect(page.locator("#alert [data-part=reason]")).to_contain_text("like what was rejected")

    page.get_by_role("button", name="Describe the missing person").tap()
    page.keyboard.type(f"{MARKUP}\n")
    expect(page.locator("#description")).to_contain_text("names no colour")
    page.get_by_label("Clothes").fill("Tall, RED jacket and jeans")
    page.get_by_role("button", name="Apply").tap()
    expect(page.locator("#description")).to_contain_text("Not used: tall")
    page.get_by_label("Clothes").fill("RED jacket and blue jeans")
    page.keyboard.press("Enter")
    expect(page.locator("#description")).to_be_hidden()
    expect(rows.nth(1)).to_contain_text("red jacket, blue jeans")
    rows.nth(1).tap()
    expect(page.locator("#alert [data-part=matches]")).to_contain_text("red jacket, blue jeans")
    expect(rows).to_have_count(4)
    assert page.locator("b, img[src=x]").count() == 0
