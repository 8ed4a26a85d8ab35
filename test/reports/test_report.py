import base64
import re
import shutil
from dataclasses import replace
from itertools import combinations

import pytest

from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.decisions import Answer, Mode, Outcome, State, Verdict
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.ground.exports.coordinates import degrees_text
from drone_autonomy.ground.exports.wording import clock
from drone_autonomy.reports.replay import replay
from drone_autonomy.reports.step import Step
from drone_autonomy.reports.timeline import MAX_SLICES, Timeline, runs
from test.ground.search.made import area_file, box
from test.reports.card import rows
from test.reports.flown import CLEAR, HOME, JPEG, SNOW, record, seen, short_search

MARKUP = "<img src=x onerror=alert(1)></script>"


def report_of(tmp_path, inputs, settings=None, **options):
    replay(record(tmp_path / "flight", inputs, settings), tmp_path / "out", **options)
    return tmp_path / "out" / "report.html"


def cards(report):
    return re.findall(r"(?s)<article.*?</article>", report.read_text())


def changed(frame, **changes):
    at_s, observation = frame
    sightings = tuple(replace(each, **changes) for each in observation.sightings)
    return at_s, replace(observation, sightings=sightings)


def test_the_confirmed_come_first_and_the_diagnostics_last(tmp_path):
    report = report_of(
        tmp_path, short_search(), area=area_file(tmp_path, North=box(-50, 0, 50, 99))
    )
    parts = [
        "Confirmed people",
        "Confirmed by operator",
        "Awaiting review",
        "41.670045, -86.250108",
    ]
    parts += ["Ground searched", "<h3>North", "fly again:</b>", "Diagnostics"]
    assert sorted(parts, key=report.read_text().index) == parts
    assert all(part in cards(report)[0] for part in ("data:image/jpeg", "2023-11-14 22:13", "16T"))


def test_a_card_has_the_best_score_and_the_picture_of_that_moment(tmp_path):
    scores, clear = [0.5, 0.55, 0.62, 0.3, 0.1], JPEG + b"clear"
    inputs = [seen(n / 2, {1: s}, jpeg=clear if s == 0.62 else JPEG) for n, s in enumerate(scores)]
    (card,) = cards(report_of(tmp_path, inputs))
    lead = re.search(r"(?s)<figure.*?</figure>", card)[0]
    assert "Best score 0.62" in card
    assert base64.b64encode(clear).decode() in lead
    assert "22:13:21 UTC" in lead


def test_a_confirmed_person_is_followed_and_the_position_keeps_its_own_time(tmp_path):
    inputs = [seen(0, {10: 0.95}), (0.1, Answer("f-1", Verdict.CONFIRM))]
    inputs += [seen(n / 2, {10: 0.95}) for n in range(1, 21)]
    inputs += [changed(seen(n / 2, {10: 0.95}), place=None) for n in range(21, 31)]
    (card,) = cards(report_of(tmp_path, inputs))
    (row,) = rows(tmp_path / "out")
    assert degrees_text(moved(HOME, 0, 50)) in card
    assert "There at 2023-11-14 22:13:30 UTC" in card
    assert "Still in view at 2023-11-14 22:13:35 UTC" in card
    assert (row["last_seen"][11:19], row["last_in_view"][11:19]) == ("22:13:30", "22:13:35")


def test_an_id_that_a_restarted_camera_uses_again_does_not_move_the_first_find(tmp_path):
    at_s, later = changed(seen(20, {10: 0.1}), picture=None)
    (card,) = cards(report_of(tmp_path, [seen(0, {10: 0.95}), (at_s, replace(later, run=2))]))
    assert degrees_text(HOME) in card


def test_a_card_says_why_its_radius_is_wide(tmp_path):
    frame = seen(0, {1: 0.9})
    place = replace(frame[1].sightings[0].place, error_m=40.2, caveat="The slope is not known.")
    (card,) = cards(report_of(tmp_path, [changed(frame, place=place)]))
    assert "within 41 m" in card
    assert "The slope is not known." in card


def test_with_no_place_there_is_a_warning_and_the_drones_position_and_bearing(tmp_path):
    at_s, frame = changed(seen(0, {1: 0.9}), place=None, bearing_deg=45.0)
    report = report_of(tmp_path, [(at_s, replace(frame, pose=Pose(HOME, 40.0)))])
    assert re.search(r"was at .*41\.670000, -86\.250000.* towards 045°", cards(report)[0])
    assert re.search(r"<li>nothing could be placed.*camera", report.read_text())


def test_text_from_the_recording_and_the_area_stays_text(tmp_path):
    inputs = [*short_search(note=MARKUP), seen(6.5, {5: 0.5}, replace(SNOW, reasons=(MARKUP,)))]
    area = area_file(tmp_path, **{MARKUP: box(0, 0, 50, 50)})
    page = report_of(tmp_path, inputs, area=area).read_text()
    assert "<img src=x" not in page
    assert "&lt;img src=x" in page


def test_a_flood_of_alerts_keeps_the_report_small_and_says_what_is_left_out(tmp_path):
    settings = load_settings(overrides=["decision.alerts_per_minute=6000"])
    picture = JPEG + bytes(5000)
    inputs = [seen(n / 2, {50 * n + k: 0.5 for k in range(50)}, jpeg=picture) for n in range(8)]
    report = report_of(tmp_path, [changed(each, place=None) for each in inputs], settings)
    assert report.stat().st_size < 4_000_000
    assert "The weakest 100 are not shown" in report.read_text()


def test_the_timeline_of_an_hour_is_bounded_and_keeps_one_bad_frame():
    timeline = Timeline()
    for second in range(3600):
        _, observation = seen(second, reliability=SNOW if second == 1234 else CLEAR)
        lost = observation.reliability.loss_of_reliability
        state = State(second, Mode.SEARCHING, loss_of_reliability=lost)
        timeline.add(second, Step(second, observation, Outcome(state, None)))
    assert len(timeline.slices) <= MAX_SLICES
    assert [run for run in runs(timeline.slices, "lost", 3600) if run[0]] == [(True, 1232, 1240)]
    assert max(each.signals.uncertainty for each in timeline.slices) == SNOW.uncertainty


def test_times_read_as_in_a_video_player():
    assert [clock(4.24), clock(59.96), clock(3725, 0)] == ["0:04.2", "1:00.0", "1:02:05"]


@pytest.mark.heavy
def test_sent_alone_the_report_is_whole_on_a_phone_and_on_paper(tmp_path):
    api = pytest.importorskip("playwright.sync_api")
    area = area_file(tmp_path, **{"Unbroken_" * 12: box(-50, 0, 50, 99), "B": box(50, 0, 70, 99)})
    report = shutil.copy(report_of(tmp_path, short_search(), area=area), tmp_path / "alone.html")
    requests = []
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True, viewport={"width": 390, "height": 844})
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        for part in (".lead img", ".where"):
            api.expect(page.locator(part).first).to_be_in_viewport(ratio=1)
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        labels = [each.bounding_box() for each in page.locator(".sheet text").all()]
        assert not any(_overlap(*pair) for pair in combinations(labels, 2))
        with page.expect_download() as download:
            page.get_by_role("link", name="finds.csv").click()
        assert download.value.path().read_bytes() == (tmp_path / "out" / "finds.csv").read_bytes()
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for media, width in (("screen", 390), ("screen", 320), ("print", 700)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 844})
            edges = "all => all.map(each => each.getBoundingClientRect().right)"
            assert max(page.locator("body *:not(svg *)").evaluate_all(edges)) <= width
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]


def _overlap(one, other):
    return all(
        one[start] < other[start] + other[size] - 2 and other[start] < one[start] + one[size] - 2
        for start, size in (("x", "width"), ("y", "height"))
    )
