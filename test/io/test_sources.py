import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.sources import find_sources, one_source


def card(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def listed(found, root):
    return [(each.kind, str(each.path.relative_to(root))) for each in found.sources]


def test_a_whole_card_is_walked_and_all_that_is_left_out_is_named(tmp_path):
    card(tmp_path, "DCIM/10/a.JPG", "DCIM/10/b.RJPG", "DCIM/10/a.DNG", "DCIM/10/c.heic")
    card(tmp_path, "DCIM/9/v.MP4", "DCIM/9/v.SRT", "DCIM/9/v.LRF", "DCIM/9/w.LRF", "DCIM/9/x.srt")
    card(tmp_path, "log/metadata.yaml", "log/log_0.mcap", "log/log_1.mcap", "log/still.png")
    card(tmp_path, "east.mcap", "west.bag", "flight.xyz", "._a.JPG", "Thumbs.db")
    card(tmp_path, "old/summary.json", "old/frames.jsonl", "old/crop.jpg", "out/crop.jpg")
    found = find_sources([tmp_path], skip=[tmp_path / "out"])
    assert listed(found, tmp_path) == [
        ("bag", "east.mcap"),
        ("bag", "west.bag"),
        ("video", "DCIM/9/v.MP4"),
        ("video", "DCIM/9/w.LRF"),
        ("photos", "DCIM/10"),
        ("bag", "log"),
        ("photos", "log"),
    ]
    assert [photo.name for photo in found.sources[4].photos] == ["a.JPG", "b.RJPG"]
    assert found.unsearched == [
        "not searched (not a photo, video or bag): flight.xyz, DCIM/9/x.srt",
        "not searched (a small copy of a searched video): DCIM/9/v.LRF",
        "not searched (a searched photo's twin): DCIM/10/a.DNG",
        "not searched (convert to JPEG): DCIM/10/c.heic",
        "not searched (the results of a search): old",
    ]


def test_what_is_named_twice_or_linked_in_a_loop_is_searched_once(tmp_path):
    card(tmp_path, "a/v.mp4")
    (tmp_path / "a/up").symlink_to(tmp_path)
    (tmp_path / "a/self").symlink_to(tmp_path / "a/self")
    found = find_sources([tmp_path / "a/v.mp4", str(tmp_path), tmp_path / "a"])
    assert listed(found, tmp_path) == [("video", "a/v.mp4")]
    assert found.unsearched == ["not searched (not a photo, video or bag): a/self"]


def test_a_folder_with_nothing_to_search_says_what_it_holds(tmp_path):
    with pytest.raises(InputError, match=r"holds no photos, video or bag.*a\.dng"):
        find_sources([card(tmp_path, "a.dng")])


def test_a_command_that_takes_one_recording_names_the_others(tmp_path):
    source, warnings = one_source(card(tmp_path, "a.jpg", "b.mp4", "more/c.jpg"))
    assert (source.photos, warnings) == ((tmp_path / "a.jpg",), ["not searched: b.mp4, more"])
    (tmp_path / "a.jpg").unlink()
    with pytest.raises(InputError, match=r"name one of these: b\.mp4, more"):
        one_source(tmp_path)


def test_a_url_is_a_stream_that_shows_no_password():
    (stream,) = find_sources(["rtsp://sam:hunter2@127.0.0.1:8554/main"]).sources
    assert str(stream) == "rtsp://127.0.0.1:8554"
