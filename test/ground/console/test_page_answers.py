"""An answer lands on the person whom the operator sees, and the page tells the truth about it."""

import time

import pytest

from drone_autonomy.core.types.decisions import Mode, Priority, Receipt
from test.close_ups import BLUE, RED, close_up
from test.ground.console.desk import natural_width, press
from test.ground.station.helpers import place
from test.waiting import PATIENCE_S, wait_for

pytestmark = pytest.mark.heavy
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=PATIENCE_S * 1000)

WAITING = Mode.AWAITING_OPERATOR


def shows(page, name):
    expect(page.locator("#card")).to_have_attribute("data-key", name)


def test_undo_brings_its_card_back_so_the_corrected_key_lands_on_it(desk):
    log, swimmer = desk.raises(1, score=0.95), desk.raises(2, score=0.85)
    page = desk.open()
    press(page, "c", "confirm")
    shows(page, swimmer)
    page.keyboard.press("u")
    shows(page, log)
    press(page, "r", "reject")
    shows(page, swimmer)
    assert desk.statuses() == {log: "rejected", swimmer: "possible"}
    assert desk.sent() == [("1", "reject")]


def test_a_late_key_and_undo_in_a_second_tab_touch_nothing(desk):
    first, second = desk.raises(1, score=0.95), desk.raises(2, score=0.85)
    ada, bob = desk.open(), desk.open(operator="Bob")
    shows(bob, first)
    press(ada, "c", "confirm")
    expect(bob.locator("#card")).to_contain_text("Confirmed by Ada")
    expect(bob.locator("#change")).to_be_enabled()
    for key in "run":
        bob.keyboard.press(key)
    shows(bob, second)
    assert desk.statuses() == {first: "confirmed", second: "possible"}


def test_an_urgent_alert_sounds_and_is_offered_but_never_takes_the_card(desk):
    weak = desk.raises(1, priority=Priority.LOW, score=0.4)
    page = desk.open()
    page.clock.install()
    page.click("#entries button")
    urgent = desk.raises(2, mode=WAITING, deadline_s=time.time() + 80)
    expect(page.locator("#urgent")).to_contain_text(f"{urgent} · Drone waits")
    wait_for(lambda: page.evaluate("sounds"))
    page.clock.fast_forward("01:00")
    desk.raises(3, priority=Priority.LOW)
    expect(page.locator("#entries li")).to_have_count(3)
    shows(page, weak)
    page.keyboard.press("Space")
    shows(page, urgent)
    expect(page.locator("#card")).to_contain_text("more, then decides alone")


def test_a_confirmed_person_is_followed_copied_found_again_and_can_be_rejected(desk):
    name = desk.raises(1, place=place(0, seen_s=time.time() - 40))
    page = desk.open()
    expect(page.locator("#card .place")).to_contain_text("41.670000, -86.250000")
    expect(page.locator("#card .place")).to_contain_text("By now within")
    press(page, "c", "confirm")
    expect(page.locator("#card")).to_contain_text("Confirmed by Ada")
    assert desk.sent() == [("1", "confirm")]
    desk.state(mode=Mode.TRACKING, target="1", target_place=place(0, 111.07, seen_s=time.time()))
    expect(page.locator("#card [data-part=position]")).to_have_text("41.671000, -86.250000")

    page.reload()
    expect(page.locator("#nothing")).to_be_visible()
    page.get_by_role("button", name="1 Confirmed").click()
    shows(page, name)
    natural_width(page, "#pictures img")
    page.keyboard.press("p")
    assert page.evaluate("navigator.clipboard.readText()") == "41.671000, -86.250000"
    press(page, "x", "change")
    press(page, "r", "reject")
    expect(page.locator("#card")).to_contain_text("Rejected by Ada")
    assert desk.sent() == [("1", "reject")]


def test_the_card_says_when_another_look_brought_no_new_picture(desk):
    old = close_up(RED, stamp_s=time.time() - 30)
    desk.raises(1, mode=WAITING, pictures=(old,))
    page = desk.open()
    press(page, "m", "more_imagery")
    wait_for(desk.sent)
    with desk.shared.station() as station:
        station.on_receipt(next(iter(station.outbox.replies)), Receipt(True, "Gathered."))
    expect(page.locator("#card")).to_contain_text("could not see them again")
    desk.raises(1, revision=2, pictures=(old, close_up(RED, stamp_s=time.time())))
    expect(page.locator("#views button")).to_have_count(2)
    expect(page.locator("#card")).not_to_contain_text("could not see them again")


def test_the_buttons_rest_when_a_picture_of_something_else_arrives(desk):
    desk.raises(1, pictures=(first := close_up(RED, stamp_s=1.0),))
    page = desk.open()
    page.locator("#reject:enabled").wait_for()
    page.evaluate("""() => {
        const reject = document.getElementById("reject");
        new MutationObserver(() => (window.rested ||= reject.disabled))
            .observe(reject, { attributes: true });
    }""")
    desk.raises(1, revision=2, pictures=(first, close_up(BLUE, stamp_s=2.0)))
    assert wait_for(lambda: page.evaluate("window.rested"))


def test_release_tapped_twice_and_undone_releases_nobody(desk):
    desk.raises(1, mode=Mode.TRACKING)
    page = desk.open()
    page.get_by_role("button", name="Release").evaluate("b => { b.click(); b.click(); }")
    expect(page.locator("#last")).to_contain_text("already on its way")
    page.keyboard.press("u")
    expect(page.locator("#last")).to_contain_text("undone")
    assert desk.sent() == []


def test_an_answer_whose_replies_are_lost_is_reported_as_given_and_counts_once(desk):
    name = desk.raises(1)
    page = desk.open()

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/api/answer", lose_the_reply, times=3)
    press(page, "r", "reject")
    expect(page.locator("#last")).to_contain_text("Sending")
    expect(page.locator("#nothing")).to_be_visible()
    expect(page.locator("#last")).to_contain_text(f"{name}: rejected.")
    assert desk.sent() == [("1", "reject")]


def test_merged_sightings_show_together_and_can_be_parted_and_merged_again(desk):
    name = desk.raises(1)
    assert desk.raises(1, drone="b") == name
    page = desk.open()
    expect(page.locator("#views button")).to_have_count(2)
    page.click("#open-details")
    expect(page.locator("#facts")).to_contain_text("16T EM")
    page.click("#separate")
    expect(page.locator("#entries li")).to_have_count(2)
    page.click("#open-details")
    page.fill("#other", "2")
    page.keyboard.press("Enter")
    expect(page.locator("#entries li")).to_have_count(1)
