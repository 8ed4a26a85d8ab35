"""Measure how often a posture is named, and how often it is then right.

Usage: python -m benchmarks.core.postures DATA [SPLIT]. DATA has backgrounds/, people/SPLIT.json and
flights/. A person counts if their sighting scores enough for an alert.
"""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import av
import numpy as np

from benchmarks.sites import who_is
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.lab.evaluation.printing import print_table
from drone_autonomy.lab.training.datasets import read_dataset
from drone_autonomy.sim.scenes import Grounds, background_photos, render_scene

SCENES = 400
CLIPS = {"swimmer": Posture.IN_WATER, "lawn": Posture.UPRIGHT}
SETTINGS = Settings()


def named(seen: Observation, people: Sequence[Box]) -> Iterator[tuple[int, Posture]]:
    for each in seen.sightings:
        is_alert = each.score > SETTINGS.decision.alert_threshold
        who = who_is(each.box, people)
        if is_alert and who is not None and each.last_seen_s == seen.stamp_s:
            yield who, each.posture


def figures(said: Sequence[Posture], truth: Sequence[Posture]) -> dict[str, float]:
    given = [one == other for one, other in zip(said, truth, strict=True) if one != Posture.PERSON]
    right = np.mean(given) if given else math.nan
    return {"named": len(given) / len(said), "right": right}


def shares(said: list[Posture]) -> dict[str, float]:
    each = {kind.value: said.count(kind) / len(said) for kind in Posture}
    return {"named": 1 - each.pop(Posture.PERSON.value), **each}


def renders(perception: Perception, data: Path) -> dict[str, dict[str, float]]:
    grounds, pairs = Grounds(background_photos(data / "backgrounds")), []
    for seed in range(SCENES):
        scene = render_scene(np.random.default_rng([23, seed]), grounds)
        seen = perception.observe_photo(Frame(0, scene.image))
        people = [Box(*person.box) for person in scene.people]
        pairs += [(said, scene.people[who].posture) for who, said in named(seen, people)]
    said, truth = np.array([(said.value, truth) for said, truth in pairs]).T
    table = {f"renders ({len(said)})": figures(said, truth)}
    for kind in sorted(set(truth)):
        right = {"right": np.mean(truth[said == kind] == kind)}
        table[f"  {kind} ({np.sum(truth == kind)})"] = right | shares(said[truth == kind].tolist())
    return table


def photos(perception: Perception, labels: Path) -> dict[str, dict[str, float]]:
    """Nobody's posture ashore is labelled, but none of them is in water."""
    said: dict[str, list[Posture]] = {}
    for photo in read_dataset(labels, labels.stem):
        if photo.people:
            seen = perception.observe_photo(Frame(0, photo.read()))
            said.setdefault(photo.source, []).extend(p for _, p in named(seen, photo.people))
    water = said.pop("water")
    table = {f"water photos ({len(water)})": figures(water, [Posture.IN_WATER] * len(water))}
    for source, postures in said.items():
        table[f"{source} photos ({len(postures)})"] = shares(postures)
    return table


def clip(perception: Perception, video: Path) -> dict[str, dict[str, float]]:
    boxes, said = json.loads(video.with_suffix(".boxes.json").read_text()), []
    perception.restart()
    with av.open(video) as container:
        for picture, box in zip(container.decode(video=0), boxes, strict=True):
            seen = perception.observe(Frame(picture.time, picture.to_ndarray(format="bgr24")))
            said += [posture for _, posture in named(seen, [Box(*box)])][:1]
    return {f"{video.stem} clip ({len(said)})": figures(said, [CLIPS[video.stem]] * len(said))}


def main(data: Path, split: str = "test") -> None:
    perception = Perception(SETTINGS)
    table = renders(perception, data) | photos(perception, data / "people" / f"{split}.json")
    for name in CLIPS if split == "test" else ():
        table |= clip(perception, data / "flights" / f"{name}.mp4")
    print_table("Postures", table)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
