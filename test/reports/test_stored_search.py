"""Searches that each format of the record left must still open whole.

`searches/format_1` is `flown.short_search`, replayed with a segment and then reviewed.
"""

import shutil
from pathlib import Path

from drone_autonomy.ground.search.record import Search
from drone_autonomy.reports.replay import replay
from test.reports.card import rows
from test.reports.flown import JPEG, lines, record, seen


def test_a_search_of_format_1_opens_and_takes_another_sortie(tmp_path):
    out = shutil.copytree(Path(__file__).with_name("searches") / "format_1", tmp_path / "out")
    with Search(out) as search:
        confirmed, flagged = search.finds.ranked()
        view = confirmed.best
        assert (confirmed.status, confirmed.review.operator) == ("confirmed", "operator")
        assert (flagged.name, flagged.review.note) == (f"{search.name}-1", "a log?")
        assert search.finds.picture(view.id, view.pictures[0].stamp_s).crop_jpeg[:2] == JPEG[:2]
        assert search.log.newest(1)[0].operator == "ana"
    summary = replay(record(tmp_path / "flight", [seen(60, {1: 0.9})]), out, add=True)
    assert (summary["frames"], len(lines(out / "frames.jsonl")), len(rows(out))) == (14, 14, 3)
    (segment,) = summary["segments"]
    assert (segment["name"], segment["area_m2"]) == ("North", 10_000)
    assert segment["searched_m2"] > 1000
