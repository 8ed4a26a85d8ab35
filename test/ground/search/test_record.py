import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from drone_autonomy.ground.search.database import RECORD, RecordError
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.search_map.segments import Segment
from test.ground.looks import lane, look, through_fog
from test.ground.search.made import box


def covered(search, **rings):
    search.set_segments([Segment(name, [[ring]]) for name, ring in rings.items()])
    return search.survey()


def test_ground_in_a_segment_that_was_never_flown_is_a_gap(search):
    search.add_looks("alpha", lane())
    survey = covered(search, half=box(0, 100, 56, 300), none=box(500, 0, 600, 100))
    half, none = survey.segments
    assert half.searched_share == pytest.approx(0.5, abs=0.08)
    assert half.searched_share / 2 < half.probability < half.searched_share + 0.05
    assert (none.searched_m2, none.probability) == (0, 0)
    for cover in survey.segments:
        (gap,) = (gap for gap in survey.gaps if gap.segment == cover.name)
        assert gap.cause == "not flown"
        assert gap.area_m2 + cover.searched_m2 == pytest.approx(cover.area_m2, rel=0.01)


def test_a_segment_is_all_gap_before_the_first_flight(search):
    (gap,) = covered(search, A=box(0, 0, 100, 100)).gaps
    assert (round(gap.area_m2), gap.advice) == (10_000, "fly again")


def test_a_gap_gives_each_of_its_causes(search):
    search.add_looks("alpha", through_fog())
    (gap,) = covered(search, A=box(-20, 200, 60, 260)).gaps
    assert [cause.split(":")[0] for cause, _ in gap.causes] == ["fog", "not flown"]


def test_a_second_sortie_adds_to_the_probability_and_a_repeat_does_not(search):
    covered(search, A=box(-10, -10, 10, 10))
    found = []
    for sortie in ("#1", "#1", "#2"):
        search.add_looks(sortie, [look(0, recall=0.5)])
        found.append(search.survey().segments[0].probability)
    assert 0 < found[0] == found[1] < found[2] < 1 - (1 - found[0]) ** 2
    search.forget_looks("#2")
    assert search.survey().segments[0].probability == found[0]


def test_a_gap_that_crosses_the_maps_tiles_is_one_gap(search):
    fog = [replace(each, expected_recall=0.0) for each in lane(length_m=1200)[::4]]
    search.add_looks("alpha", fog)
    assert len(search.survey().gaps) == 1


def test_a_map_grows_with_what_another_process_adds_and_opens_the_same(search):
    with Search(search.folder) as other:
        for looks in (lane()[:50], lane()[50:]):
            version = search.map_version
            other.add_looks("alpha", looks)
            assert search.map_version != version
            survey = search.survey()
        assert other.survey() == survey


def test_a_record_of_a_later_format_is_refused_and_left_alone(search, tmp_path):
    search.close()
    with closing(sqlite3.connect(search.folder / RECORD)) as database:
        database.execute("PRAGMA user_version = 99")
    before = shutil.copy(search.folder / RECORD, tmp_path / "before")
    with pytest.raises(RecordError, match="has format 99"):
        Search(search.folder)
    assert (search.folder / RECORD).read_bytes() == before.read_bytes()
