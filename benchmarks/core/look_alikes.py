"""Count the interruptions that rejected examples spare, and the people whom they lower.

Usage: python -m benchmarks.core.look_alikes LABELS [EMPTY_SITE...].
Each flight's photos go through the detector and the rules, with and without the feature. After each
photo an operator rejects every false alert. Counting starts at the fifth rejection.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from benchmarks.sites import who_is
from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Answer, Priority, Verdict
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.lab.training.datasets import read_dataset, read_empty_ground

APART_S = 10.0
COUNTED_FROM = 5


class Shot(NamedTuple):
    """What was seen in one picture, and what is there."""

    seen: Observation
    people: list[Box]
    ignored: tuple[Box, ...] = ()


def interruptions(shots: Iterable[Shot], rejections: int) -> Counter[str]:
    """Count the sightings that got more than a low alert."""
    decider = Decider(DecisionSettings(look_alike_rejections=rejections, alerts_per_minute=600))
    counts, rejected = Counter[str](), 0
    for index, (seen, people, ignored) in enumerate(shots):
        now_s, counted = index * APART_S, rejected >= COUNTED_FROM
        boxes = {each.id: each.box for each in seen.sightings}
        decider.new_scene()
        for alert in decider.step(now_s, seen).alerts:
            box = boxes.get(alert.sighting) if alert.run == seen.run else None
            if box is None or who_is(box, ignored) is not None:
                continue
            is_person = who_is(box, people) is not None
            if counted and alert.priority is not Priority.LOW:
                counts["people" if is_person else "false"] += 1
            if not is_person:
                decider.step(now_s, Answer(alert.id, Verdict.REJECT))
                rejected += 1
    return counts


def figures(sites: list[list[Shot]]) -> str:
    off, on = (
        sum((interruptions(shots, needed) for shots in sites), Counter()) for needed in (0, 3)
    )
    return "".join(
        f"{kind:>10} {off[kind] - on[kind]:4} of {off[kind]:4}" for kind in ("false", "people")
    )


def main(labels: Path, *empty: Path) -> None:
    perception, flights = Perception(Settings()), defaultdict(lambda: defaultdict(list))
    for photo in [*read_dataset(labels, "val"), *read_empty_ground(empty)]:
        seen = perception.observe_photo(Frame(0, photo.read()))
        flights[photo.source][photo.group].append(Shot(seen, list(photo.people), photo.ignored))
    print("Sightings above low priority with the feature off, and how many of them it lowers")
    for source, groups in flights.items():
        print(f"{source:14}{figures(list(groups.values()))}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
