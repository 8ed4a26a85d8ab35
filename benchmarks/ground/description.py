"""Rank a described person in a queue of twenty, with and without the description.

Usage: python -m benchmarks.ground.description DATA.
DATA has backgrounds/. The other nineteen alerts are
passers-by and things at the same rendered site. Dyes are those of the xkcd colour survey, faded and
darkened at random. The matcher was tuned on the other half of the pairs, at other sites.
"""

import itertools
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.colors import to_rgb

from benchmarks.sites import Site, who_is
from drone_autonomy.core.pipeline import Pipeline
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Alert, Priority
from drone_autonomy.core.types.description import read_description
from drone_autonomy.core.types.frames import Frame, Image
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.ground.clothing import Match, match
from drone_autonomy.ground.search.finds import Find, FindView
from drone_autonomy.ground.station.lists import Entry
from drone_autonomy.ground.station.records import Report
from drone_autonomy.lab.evaluation.printing import print_table
from drone_autonomy.sim.figures.solids import Colour
from drone_autonomy.sim.scenes import Grounds, background_photos

SEEDS = range(20_000, 20_060)
QUEUE = 20
TOPS = ("red", "orange", "yellow", "green", "blue", "purple", "pink")
PLAIN_TOPS = ("white", "black", "grey", "navy", "brown")
TROUSERS = ("blue", "black", "grey", "white", "khaki", "red", "green", "navy")
PAIRS = [
    (top, trousers)
    for (i, top), (j, trousers) in itertools.product(
        enumerate(TOPS + PLAIN_TOPS), enumerate(TROUSERS)
    )
    if top != trousers and (i + j) % 2
]


def dye(rng: np.random.Generator, name: str) -> Colour:
    bgr = np.array(to_rgb(f"xkcd:{name}"))[::-1]
    faded = bgr + (bgr.mean() - bgr) * rng.uniform(0, 0.3)
    return tuple((faded * rng.uniform(0.75, 1) + rng.normal(0.04, 0.02, 3)).clip(0, 1).tolist())


def alerts_in(pipeline: Pipeline, image: Image) -> list[tuple[Box, Alert]]:
    """Give each alert with its box, all at one priority."""
    seen, outcome = pipeline.step_photo(Frame(0, image))
    boxes = {each.id: each.box for each in seen.sightings}
    return [
        (boxes[alert.sighting], replace(alert, priority=Priority.LOW))
        for alert in outcome.alerts
        if alert.run == seen.run and alert.sighting in boxes
    ]


def rank(alerts: list[Alert], matches: dict[str, Match]) -> int:
    """Give the last alert's place in the ground station's queue."""
    entries = []
    for alert in alerts:
        raised_s = int(alert.id) % 2 - 0.5 if alert is alerts[-1] else 0  # ties go either way
        find = Find(
            0, alert.id, (FindView(alert.id, "d", alert.score, 0, 0, posture=alert.posture),)
        )
        reports = (Report(alert.id, "d", alert, raised_s, 0, 0),)
        entries.append(
            Entry(alert.id, find, reports, reports, match=matches.get(alert.id, Match()))
        )
    return 1 + sorted(entries, key=lambda entry: entry.order).index(entries[-1])


def trial(crowd: list[Alert], wanted: Alert, pair: tuple[str, str]) -> dict[str, float]:
    description = read_description("{} top, {} trousers".format(*pair))
    alerts, started_s = [*crowd, wanted], time.process_time()
    matches = {alert.id: match(alert, description) for alert in alerts}
    each_ms = 1000 * (time.process_time() - started_s) / len(alerts)
    before, after = rank(alerts, {}), rank(alerts, matches)
    return {
        "rank before": before,
        "rank after": after,
        "top 3 before": before <= 3,
        "top 3 after": after <= 3,
        "fell": after > before,
        "marked": matches[wanted.id].strength > 0,
        "others marked": np.mean([matches[alert.id].strength > 0 for alert in crowd]),
        "ms": each_ms,
    }


def main(data: Path) -> None:
    pipeline, grounds = Pipeline(Settings()), Grounds(background_photos(data / "backgrounds"))
    rng, trials = np.random.default_rng(1), defaultdict(list)
    for seed in SEEDS:
        site, crowd = Site(seed, grounds), []
        for _ in range(4):
            if len(crowd) < QUEUE:
                crowd += [alert for _, alert in alerts_in(pipeline, site.picture(3, 12)[0])]
        crowd = [crowd[index] for index in rng.permutation(len(crowd))[: QUEUE - 1]]
        pairs = [PAIRS[index] for index in rng.integers(len(PAIRS), size=14)]
        dyed = {(dye(rng, top), dye(rng, trousers)): (top, trousers) for top, trousers in pairs}
        image, people = site.picture(0, len(dyed), list(dyed))
        for box, alert in alerts_in(pipeline, image) if len(crowd) == QUEUE - 1 else ():
            who = who_is(box, [each.box for each in people])
            if who is not None and (pair := dyed.get(people[who].clothes)):
                result = trial(crowd, alert, pair)
                where = "water" if site.afloat else "land"
                for row in ("all", where, "bright top" if pair[0] in TOPS else "plain top"):
                    trials[row].append(result)
    table = {
        f"{row} ({len(results)})": {key: np.mean([r[key] for r in results]) for key in results[0]}
        for row, results in sorted(trials.items())
    }
    print_table(f"{len(PAIRS)} held-out pairs", table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
