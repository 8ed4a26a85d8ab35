"""The drones' tiles and orders, and the page on each size of screen."""

import pytest

from drone_autonomy.core.types.decisions import Authority, Mode
from test.close_ups import BLUE, RED, close_up
from test.ground.console.desk import LAPTOP, PHONE, TABLET, natural_width
from test.waiting import PATIENCE_S, wait_for

pytestmark = pytest.mark.heavy
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=PATIENCE_S * 1000)

MARKUP = "<img src=x onerror=alert(1)><b>Zoë</b>"
FOG = "Fog. The drone would miss about 4 people in 10 here."
CUT_OFF = """(root) => [root, ...root.querySelectorAll("*")]
    .filter((e) => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1)
    .filter((e) => e.clientWidth).map((e) => e.outerHTML)"""


def heartbeat(desk):
    with desk.shared.station() as station:
        return station.supervision()["a"]


def test_a_stale_dialog_changes_only_its_own_order_and_bad_thresholds_are_refused(desk):
    desk.state()
    ada, bob = desk.open(), desk.open(operator="Bob")
    for page in (ada, bob):
        page.click("#drones [data-part=open]")
    ada.get_by_role("button", name="Always ask").click()
    wait_for(lambda: heartbeat(desk).always_ask)
    for typed, reply in [("0,9", ""), ("abc", "valid number"), ("0.01", "above 0.")]:
        bob.get_by_label("Track alone").fill(typed)
        with bob.expect_response("**/api/orders"):
            bob.keyboard.press("Enter")
        expect(bob.locator("#drone [data-part=receipt]")).to_contain_text(reply)
        assert (heartbeat(desk).always_ask, heartbeat(desk).detect_threshold) == (True, 0.9)
    expect(bob.locator("#drones")).to_contain_text("NOT APPLIED")


def test_quick_taps_on_the_weather_all_count(desk):
    page = desk.open()
    page.click("#open-conditions")
    expect(page.locator("#condition-buttons button")).to_have_count(5)
    page.locator("#condition-buttons").evaluate(
        "({ children }) => [0, 2, 1, 1].forEach((index) => children[index].click())"
    )
    wait_for(lambda: len(desk.shared.search.log.newest(9)) == 4)
    with desk.shared.station() as station:
        assert station.conditions == ("fog", "snow")
    expect(page.locator("#conditions")).to_contain_text("Snow, for 30 min more")


def test_flight_is_offered_only_with_an_autopilot_and_is_disabled_across_a_cut(desk):
    desk.state()
    page = desk.open()
    page.click("#drones [data-part=open]")
    expect(page.locator("#drone [data-part=flight]")).to_be_hidden()
    with desk.shared.station() as station:
        station.drones["a"].authority = Authority(manual=False)
    desk.cut()
    expect(page.locator("#drones")).to_contain_text("LINK LOST")
    page.get_by_role("button", name="Disable flight").click()
    expect(page.locator("#drone")).to_contain_text("disabled when the link returns")
    desk.state()
    with desk.shared.station() as station:
        assert station.take_flight_requests() == {"a": (False, "Ada")}


def test_the_described_person_rises_and_text_never_becomes_markup(desk):
    desk.raises(1, drone=MARKUP, score=0.99, pictures=(close_up(BLUE),), reason=MARKUP)
    wanted = desk.raises(2, pictures=(close_up(RED, BLUE),))
    desk.state(MARKUP, position=(41.67, -86.25), reasons=(MARKUP,))
    page = desk.open(operator=MARKUP)
    page.click("#open-description")
    page.keyboard.type(f"{MARKUP}\n")
    expect(page.locator("#description")).to_contain_text("names no colour")
    page.get_by_label("Clothes and").fill("RED jacket")
    page.keyboard.press("Enter")
    expect(page.locator("#entries li").first).to_contain_text(f"{wanted}")
    expect(page.locator("#entries li").first).to_contain_text("red jacket")
    page.click("#open-log")
    for part in ("#lines", "#card", "#drones", "#chart"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0


@pytest.mark.parametrize("size", [PHONE, TABLET, LAPTOP])
def test_the_close_up_is_large_and_no_tile_is_cut_off(desk, size):
    desk.raises(1, mode=Mode.AWAITING_OPERATOR, reason=f"Possible person in water. {FOG}")
    for name in "abc":
        desk.state(name, Mode.AWAITING_OPERATOR, "1", reasons=(FOG,))
    with desk.shared.station() as station:
        drone = station.drones["a"]
        drone.warnings = ("The GPU has failed, so the detector runs on the CPU",)
        drone.picture_jpeg, drone.picture_s = close_up(RED).context_jpeg, station.now_s
    page = desk.open(size)
    natural_width(page, "#pictures img")
    crop = page.locator("#pictures [data-part=crop]").bounding_box()
    assert min(crop["width"], crop["height"]) > 240
    expect(page.locator("#reject")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]

    if size == PHONE:
        page.get_by_role("button", name="Drones").click()
    expect(page.locator("#drones li").first).to_contain_text("The GPU has failed")
    assert page.locator("#drones").evaluate(CUT_OFF) == []
    page.locator("#drones [data-part=open]").first.click()
    assert page.locator("#drone img").bounding_box()["width"] > 0.75 * size[0]
