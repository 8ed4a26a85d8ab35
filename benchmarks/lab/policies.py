"""Fly always asking, a fixed threshold and the adaptive rules over the same flights.

Each policy is the shipped rule file under other settings. The first two have one threshold and no
notion of reliability, and each gets its best threshold on these very flights. Alarms are all that
sound, for people and for the drone itself too, but not the reminders of one that still waits.
"""

import argparse
import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.figures.store import store
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten, load_settings, unflatten
from drone_autonomy.io.opening import ReadOptions
from drone_autonomy.lab.evaluation.scoreboard import Table
from drone_autonomy.lab.tuning.labels import labels_of
from drone_autonomy.lab.tuning.library import PerceptionCache, pictures_of
from drone_autonomy.lab.tuning.perception_log import PerceptionLog
from drone_autonomy.lab.tuning.trial import PooledFlights
from drone_autonomy.sim.scenario import Weather
from drone_autonomy.sim.sky import weathered
from drone_autonomy.sim.sorties import Sortie
from drone_autonomy.sim.weather import FITTED, HELD_OUT

FIRST_SEED = 10_000
"""`tune` counts its seeds from 0."""
THRESHOLDS = [step / 100 for step in range(95, 14, -1)]
CLIP_WEATHER = [
    Weather(kind=kind, severity=severity)
    for kind in ("fog", "snow", "smoke")
    for severity in (0.4, 0.8)
]
UNGATED = {"uncertainty_threshold": 1, "covariate_coverage": 0, "min_expected_recall": 0}
COUNTS = {
    "found": "found",
    "wrong tracks": "wrong_tracks",
    "alarms": "interruptions",
    "false alarms": "false_interruptions",
    "false alerts": "false_alerts",
}


def ungated(settings: Settings, **more: float) -> Settings:
    changes = {f"decision.{key}": value for key, value in (UNGATED | more).items()}
    return unflatten(flatten(settings) | changes)


def one_threshold(
    settings: Settings, at: float, logs: Sequence[PerceptionLog], *, ask: bool
) -> PooledFlights:
    """With nothing to say that it was blind, all the ground that it flew over is struck off."""
    single = ungated(settings, alert_threshold=at - 0.01, detect_threshold=at)
    return PooledFlights(logs, single, dict.fromkeys(logs, 1.0), always_ask=ask)


def at_its_best(
    logs: Sequence[PerceptionLog], settings: Settings, found: float, *, ask: bool
) -> tuple[float, PooledFlights]:
    """Take the highest threshold that finds as many people or, failing that, the lowest."""

    def finds(at: float) -> float:
        return one_threshold(settings, at, logs, ask=ask).samples["found"].count

    best = THRESHOLDS[bisect_left(THRESHOLDS[:-1], found, key=finds)]
    return best, one_threshold(settings, best, logs, ask=ask)


def compare(logs: Sequence[PerceptionLog], settings: Settings) -> Table:
    adaptive = PooledFlights(logs, settings)
    found = adaptive.samples["found"].count
    policies = {
        "always ask": at_its_best(logs, settings, found, ask=True),
        "fixed threshold": at_its_best(logs, settings, found, ask=False),
        "adaptive": (settings.decision.detect_threshold, adaptive),
        "no gate": (settings.decision.detect_threshold, PooledFlights(logs, ungated(settings))),
    }
    return {name: {"threshold": at} | figures(flown) for name, (at, flown) in policies.items()}


def figures(flown: PooledFlights) -> dict[str, float]:
    counts = {title: flown.samples[name].count for title, name in COUNTS.items()}
    shares = {"blind": flown.figures.blind_searched, "clear": flown.figures.clear_searched}
    return {
        "flights": flown.figures.flights,
        "people": flown.figures.people,
        **counts,
        "seconds to track": flown.figures.time_to_track_s or math.nan,
        **{f"{name} searched": each.value if each else math.nan for name, each in shares.items()},
    }


def clip_in(
    weather: Weather | None, path: Path, library: PerceptionCache, settings: Settings
) -> PerceptionLog:
    """Search every other frame of a real clip, through synthetic weather."""

    def make() -> PerceptionLog:
        labels = labels_of(path)
        clear = dict(list(pictures_of(path, settings, ReadOptions()))[::2])
        spoiled = {
            number: replace(frame, image=weathered(frame.image, frame.stamp_s, weather))
            if weather
            else frame
            for number, frame in clear.items()
        }
        probes = [
            (clear[number].image, spoiled[number].image, list(labels[number].values()))
            for number in list(clear)[::8]
        ]
        blind = library.is_blinding(probes if weather else ())
        name = f"{path.stem} in {weather or 'clear air'}"
        return PerceptionLog(name, library.observe(spoiled.items()), labels, not weather, blind)

    return library.kept([str(path), repr(weather)], make)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="*", help="real videos with labels beside them")
    parser.add_argument("--rendered", type=int, default=0, help="how many flights to render")
    parser.add_argument("--cache", type=Path, default="~/.cache/drone_autonomy/flights")
    parser.add_argument("--set", action="append", help="change a setting")
    given = parser.parse_args()
    settings = load_settings(None, given.set)
    library, tables = PerceptionCache(settings, given.cache), {}
    if seeds := range(FIRST_SEED, FIRST_SEED + given.rendered):
        logs = [library.rendered(Sortie(seed, FITTED + HELD_OUT)) for seed in seeds]
        tables["Rendered"] = compare(logs, settings)
    if given.clips:
        logs = [
            clip_in(weather, path, library, settings)
            for path in given.clips
            for weather in (None, *CLIP_WEATHER)
        ]
        tables["Real clips"] = compare(logs, settings)
    store("policies", tables, settings.detector.bundle)


if __name__ == "__main__":
    main()
