import re
import shutil
from dataclasses import replace

import pytest

from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.decisions import Mode, Outcome, State
from drone_autonomy.reports.chart import clock
from drone_autonomy.reports.replay import replay
from drone_autonomy.reports.step import Step
from drone_autonomy.reports.timeline import MAX_SLICES, Timeline
from test.reports.flown import CLEAR, JPEG, SNOW, record, seen, short_search

MARKUP = "<img src=x onerror=alert(1)></script>"


def report_of(tmp_path, inputs, settings=None):
    replay(record(tmp_path / "flight", inputs, settings), tmp_path / "out")
    return tmp_path / "out" / "report.html"


def test_each_alert_has_a_card_with_its_picture_rule_and_reason(tmp_path):
    cards = re.findall(
        r"(?s)<article.*?</article>", report_of(tmp_path, short_search()).read_text()
    )
    confirmed, doubtful, blind = cards
    assert all(part in confirmed for part in ("AR2", "heavy snow", "confirmed", "data:image/jpeg"))
    assert all(part in doubtful for part in ("AR3", "no answer", "41.670045, -86.250108"))
    assert "does not count as searched" in blind


def test_a_sighting_whose_score_has_faded_is_ranked_by_its_best(tmp_path):
    inputs = [seen(n / 2, {1: 0.65 if n < 2 else 0.1, 2: 0.4}) for n in range(20)]
    page = report_of(tmp_path, inputs).read_text()
    assert re.findall(r"([0-9.]+) at best; last ([0-9.]+)", page) == [
        ("0.65", "0.10"),
        ("0.40",) * 2,
    ]


def test_text_from_the_recording_stays_text(tmp_path):
    inputs = [*short_search(note=MARKUP), seen(6.5, {5: 0.5}, replace(SNOW, reasons=(MARKUP,)))]
    page = report_of(tmp_path, inputs).read_text()
    assert "<img src=x" not in page
    assert "&lt;img src=x" in page


def test_a_flood_of_alerts_keeps_the_report_small_and_says_what_is_left_out(tmp_path):
    settings = load_settings(overrides=["decision.alerts_per_minute=6000"])
    picture = JPEG + bytes(5000)
    inputs = [seen(n / 2, {50 * n + k: 0.5 for k in range(50)}, jpeg=picture) for n in range(10)]
    report = report_of(tmp_path, inputs, settings)
    assert report.stat().st_size < 4_000_000
    assert "100 still weaker sightings are not shown" in report.read_text()


def test_the_timeline_of_an_hour_is_bounded_and_keeps_one_bad_frame():
    timeline = Timeline()
    for second in range(3600):
        _, observation = seen(second, reliability=SNOW if second == 1234 else CLEAR)
        lost = observation.reliability.loss_of_reliability
        state = State(second, Mode.SEARCHING, loss_of_reliability=lost)
        timeline.add(second, Step(second, observation, Outcome(state, None)))
    assert len(timeline.slices) <= MAX_SLICES
    assert [run for run in timeline.runs("lost", 3600) if run[0]] == [(True, 1232, 1236)]
    assert max(each.signals.uncertainty for each in timeline.slices) == SNOW.uncertainty


def test_times_read_as_in_a_video_player():
    assert [clock(4.24), clock(59.96), clock(3725, 0)] == ["0:04.2", "1:00.0", "1:02:05"]


@pytest.mark.heavy
def test_the_report_works_in_a_browser_with_no_network(tmp_path):
    api = pytest.importorskip("playwright.sync_api")
    report = report_of(tmp_path, short_search())
    requests, errors = [], []
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error.message))
        page.goto(report.as_uri())
        page.hover("#timeline")
        api.expect(page.locator("#readout")).to_contain_text("uncertainty")
        page.locator("#timeline a.high").click()
        api.expect(page.locator(".case:target")).to_contain_text("AR2")
        page.wait_for_function("document.querySelector('.case:target img').naturalWidth > 0")
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert errors == []
