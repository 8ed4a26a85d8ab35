"""Fly always asking, a fixed threshold and the adaptive rules over the same flights.

Each policy is the shipped rule file under other settings. The first two have one threshold and no
notion of reliability, and each gets its best threshold on these very flights.
"""

import argparse
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten, load_settings, unflatten
from drone_autonomy.io.opening import ReadOptions
from drone_autonomy.lab.tuning.labels import labels_of
from drone_autonomy.lab.tuning.library import PerceptionCache, pictures_of
from drone_autonomy.lab.tuning.outputs import spelt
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
COUNTS = ("wrong_tracks", "interruptions", "false_interruptions", "false_alerts")

Policy = Callable[[Sequence[PerceptionLog]], PooledFlights]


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
) -> tuple[float, Policy]:
    """Take the highest threshold that finds as many people or, failing that, the lowest."""

    def finds(at: float) -> float:
        return one_threshold(settings, at, logs, ask=ask).samples["found"].count

    best = THRESHOLDS[bisect_left(THRESHOLDS[:-1], found, key=finds)]
    return best, partial(one_threshold, settings, best, ask=ask)


def compare(title: str, logs: Sequence[PerceptionLog], settings: Settings) -> None:
    adaptive = PooledFlights(logs, settings)
    found = adaptive.samples["found"].count
    asks_at, asking = at_its_best(logs, settings, found, ask=True)
    tracks_at, fixed = at_its_best(logs, settings, found, ask=False)
    policies = {
        f"Always ask, at {asks_at:g}": asking,
        f"Fixed threshold, at {tracks_at:g}": fixed,
        "Adaptive": partial(PooledFlights, settings=settings, searched=adaptive.searched),
        "Adaptive, with no gate": partial(PooledFlights, settings=ungated(settings)),
    }
    groups = {
        "all": logs,
        "clear": [log for log in logs if log.clear],
        "bad": [log for log in logs if not log.clear],
    }
    for name, group in groups.items():
        blind = sum(log.blind for log in group)
        minutes = sum(log.times_s[-1] for log in group) / 60
        print(f"\n{title}, {name}: {len(group)} flights ({blind} blind), {minutes:.1f} min")
        print("| Policy | Found | Time to track |", " | ".join(COUNTS), "| Blind | Clear |")
        for policy, fly in policies.items():
            print(f"| {policy} |", " | ".join(cells(fly(group))), "|", flush=True)


def cells(trial: PooledFlights) -> Iterator[str]:
    figures = trial.figures
    yield f"{trial.samples['found'].count:.0f} of {figures.people}"
    yield f"{figures.time_to_track_s or 0:.1f} s"
    for name in COUNTS:
        figure = getattr(figures, name)
        count, low, high = (x * figures.hours for x in (figure.value, figure.low, figure.high))
        yield f"{count:.0f} ({low:.0f} to {high:.0f})"
    for name in ("blind_searched", "clear_searched"):
        yield spelt(name, figure) if (figure := getattr(figures, name)) else ""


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
    library = PerceptionCache(settings, given.cache)
    if seeds := range(FIRST_SEED, FIRST_SEED + given.rendered):
        logs = [library.rendered(Sortie(seed, FITTED + HELD_OUT)) for seed in seeds]
        compare("Rendered", logs, settings)
    if given.clips:
        logs = [
            clip_in(weather, path, library, settings)
            for path in given.clips
            for weather in (None, *CLIP_WEATHER)
        ]
        compare("Real clips", logs, settings)


if __name__ == "__main__":
    main()
