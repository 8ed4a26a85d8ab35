"""Reviewing what `replay` found, and the map."""

import csv
from dataclasses import replace
from datetime import datetime, timezone
from itertools import combinations

import numpy as np
import pytest

from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.terrain import Terrain
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.search_map.segments import Segment
from test.ground.console.desk import LAPTOP, add_photo, natural_width, press
from test.ground.station.helpers import RIVER
from test.waiting import PATIENCE_S, wait_for

pytestmark = pytest.mark.heavy
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=PATIENCE_S * 1000)
VISIBLE_LABELS = """[...document.querySelectorAll("#chart .label")]
    .filter((label) => label.checkVisibility({ visibilityProperty: true }))
    .map((label) => label.getBoundingClientRect().toJSON())"""


def test_finds_are_reviewed_best_first_by_keyboard_and_the_verdicts_are_exported(desk, tmp_path):
    scores = (0.41, 0.97, 0.45, 0.6)
    search = desk.shared.search
    names = [add_photo(search, tmp_path / f"{s}.jpg", s, 1000 * s) for s in scores]
    page = desk.open()
    page.locator("#whole").wait_for()
    page.keyboard.press("z")
    wait_for(lambda: natural_width(page, "[data-part=original] img") == 1600)
    (tmp_path / "0.6.jpg").unlink()

    for index, key, button in [(1, "c", "confirm"), (3, "f", "flag"), (2, "r", "reject")]:
        expect(page.locator("#card")).to_have_attribute("data-key", names[index])
        if index == 3:
            page.keyboard.press("z")
            expect(page.locator("#pictures")).to_contain_text("The original cannot be read")
        press(page, key, button)
    expect(page.locator("#card")).to_have_attribute("data-key", names[0])

    page.click("#open-files")
    with page.expect_download() as download:
        page.get_by_role("button", name="spreadsheet").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    statuses = {row["name"]: row["status"] for row in rows}
    assert [statuses[name] for name in names] == ["possible", "confirmed", "rejected", "flagged"]


def test_a_find_that_a_stream_writes_appears_and_sounds(desk, tmp_path):
    page = desk.open()
    page.click("#nothing")
    with Search(desk.shared.folder) as other:
        name = add_photo(other, tmp_path / "frame.jpg", 0.5, 0)
        expect(page.locator("#card")).to_have_attribute("data-key", name)
        assert page.evaluate("sounds") == 0
        (view,) = other.finds.named(name).views
        now = datetime.now(timezone.utc)
        other.finds.add([replace(view, source="rtsp://camera", score=0.95, epoch=now)])
    wait_for(lambda: page.evaluate("sounds"))
    expect(page.locator("#drones li")).to_have_count(0)


def test_the_map_fills_the_screen_with_hills_and_segments_and_no_label_covers_another(desk):
    corners = [moved(RIVER, east, north) for east, north in [(-300, -300), (300, -300), (0, 300)]]
    desk.shared.search.set_segments([Segment("North bank", [[corners]])])
    heights = np.hypot(*np.mgrid[-50:50, -50:50]).astype(np.float32)
    voids = np.zeros(heights.shape, np.uint16)
    desk.shared.search.set_terrain(Terrain(heights, voids, corners[0], (1e-4, 1e-4)))
    for number in range(6):
        desk.state(f"drone_{number}", position=moved(RIVER, 15 * number, -200))
    name = desk.raises(1, drone="drone_0")
    page = desk.open()
    page.click("#enlarge")
    assert page.locator("#chart").bounding_box()["width"] > 0.95 * LAPTOP[0]
    expect(page.locator("#chart")).to_contain_text("North bank")
    assert natural_width(page, "#chart .leaflet-tile")

    def labels():
        """Read them all at one moment, since the map hides some as it settles."""
        boxes = page.evaluate(VISIBLE_LABELS)
        return 3 <= len(boxes) < 8 and boxes

    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    for one, other in combinations(wait_for(labels), 2):
        left, right = sorted((one, other), key=lambda box: box["x"])
        assert (
            left["x"] + left["width"] <= right["x"] or abs(one["y"] - other["y"]) >= one["height"]
        )

    page.keyboard.press("r")
    page.click("#chart .mark")
    expect(page.locator("#card")).to_be_visible()
    assert desk.statuses() == {name: "possible"}
