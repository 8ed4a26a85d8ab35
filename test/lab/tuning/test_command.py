import subprocess
import sys
from itertools import islice

import pytest

from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten, load_settings
from drone_autonomy.io.opening import ReadOptions
from drone_autonomy.lab.tuning.labels import labels_of
from drone_autonomy.lab.tuning.library import PerceptionCache
from drone_autonomy.lab.tuning.rejudging import rejudged
from drone_autonomy.lab.tuning.results import TuneResult
from drone_autonomy.sim import sorties
from test.io.made import write_video

FRAMES = 8


def tune(*arguments, folder):
    command = [sys.executable, "-m", "drone_autonomy", "tune", "--cache", "cache", *arguments]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=280, check=False
    )


@pytest.fixture(scope="module")
def flown():
    return list(islice(sorties.Sortie(0, ["fog"]).frames(), FRAMES))


@pytest.fixture(scope="module")
def folder(flown, tmp_path_factory):
    folder = tmp_path_factory.mktemp("flights")
    rows = [
        ",".join(map(str, (number, person, *box)))
        for number, each in enumerate(flown, 1)
        for person, box in each.people.items()
    ]
    for name in ("one", "two"):
        write_video(folder / f"{name}.mp4", [each.frame.image for each in flown])
        (folder / f"{name}.labels.txt").write_text("\n".join(rows))
    return folder


def test_two_short_flights_give_a_config_and_say_how_much_more_flying_is_needed(folder):
    arguments = "one.mp4", "two.mp4", "--out", "out", "--set", "geo.map_cell_m=2"
    done = tune(*arguments, folder=folder)
    assert done.returncode == 0, done.stderr
    assert "NOT PROVED" in done.stdout
    result = TuneResult.model_validate_json((folder / "out" / "tune.json").read_bytes())
    assert (result.held_out, result.chosen.held_out.people) == (["two.mp4"], 1)
    assert result.findings["wrong_tracks"].more_hours == pytest.approx(6, rel=0.05)
    assert flatten(load_settings(folder / "out" / "config.yaml")) == result.settings
    assert result.settings["geo.map_cell_m"] == 2
    assert (folder / "out" / "trade-off.png").read_bytes().startswith(b"\x89PNG")
    assert "--overwrite" in tune(*arguments, folder=folder).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["one.mp4"], "at least two flights"),
        (["one.mp4", "./one.mp4"], "named twice"),
        (["--rendered", "2", "--wrong-tracks", "0"], "above 0"),
    ],
)
def test_a_mistake_gives_one_line(folder, arguments, cause):
    done = tune(*arguments, "--out", "none", folder=folder)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, cause in line) == (2, True)


def test_perception_runs_once_for_any_thresholds_and_again_for_other_settings(folder, tmp_path):
    def stored(*overrides):
        library, path = (
            PerceptionCache(load_settings(None, overrides), tmp_path),
            folder / "one.mp4",
        )
        log = library.recorded(path, labels_of(path), ReadOptions())
        return log.observations, {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()}

    first = stored()
    assert stored("decision.detect_threshold=0.6") == first
    assert len(stored("detector.min_score=0.2")[1]) == 2


def test_a_rendered_flight_has_its_people_its_ground_and_its_blindness(tmp_path, monkeypatch):
    monkeypatch.setattr(sorties, "DURATION_S", 0.4)
    monkeypatch.setattr(sorties, "SEVERITIES", (1, 1))
    monkeypatch.setattr(sorties, "CLUTTER", 0)
    library = PerceptionCache(Settings(), tmp_path)
    clear, foggy = (library.rendered(sorties.Sortie(seed, ["fog"])) for seed in (0, 1))
    assert (clear.clear, clear.blind, foggy.clear, foggy.blind) == (True, False, False, True)
    assert set(clear.people.values()) & clear.in_view_s.keys()


def test_stored_results_are_judged_again_as_perception_would_judge_them(flown, tmp_path):
    thresholds = {"alert": 0.2, "detect": 0.6, "uncertainty": 0.0001}
    other = load_settings(None, [f"decision.{k}_threshold={v}" for k, v in thresholds.items()])
    stored = PerceptionCache(Settings(), tmp_path).observe(enumerate(each.frame for each in flown))
    perception = Perception(other)
    for each, again in zip(flown, rejudged(stored.values(), other), strict=True):
        fresh = perception.observe(each.frame)
        assert again.reliability.level is fresh.reliability.level
        assert max(s.score for s in again.sightings) == pytest.approx(fresh.sightings[0].score)
