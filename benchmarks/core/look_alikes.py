"""Count the interruptions that rejected examples spare, and the people whom they lower.

Usage: python -m benchmarks.core.look_alikes DATA [SPLIT].
DATA has backgrounds/ and people/SPLIT.json.
Each site's pictures go through the detector and the rules, with and without the feature. After each
picture an operator rejects every false alert. Counting starts at the third rejection.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.sites import Clothes, Site, who_is
from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Answer, Priority, Verdict
from drone_autonomy.core.types.frames import Frame, Image
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.lab.training.datasets import read_dataset
from drone_autonomy.sim.scenes import Grounds, background_photos

SITES = 60
PICTURES = 10
FIRST_SEEDS = {"val": 0, "test": 10_000}
APART_S = 10.0
DARK = (0.15, 0.12, 0.1)


class Shot(NamedTuple):
    """What was seen in one picture, and what is there."""

    seen: Observation
    people: list[Box]
    ignored: tuple[Box, ...] = ()


def look(perception: Perception, image: Image) -> Observation:
    return perception.observe_photo(Frame(0, image))


def interruptions(shots: Iterable[Shot], rejections: int, *, confirms: bool) -> Counter[str]:
    """Count the sightings that got more than a low alert."""
    decider = Decider(DecisionSettings(look_alike_rejections=rejections, alerts_per_minute=600))
    counts, rejected = Counter[str](), 0
    for index, (seen, people, ignored) in enumerate(shots):
        now_s, counted = index * APART_S, rejected >= 3
        boxes = {each.id: each.box for each in seen.sightings}
        decider.new_scene()
        for alert in decider.step(now_s, seen).alerts:
            box = boxes.get(alert.sighting) if alert.run == seen.run else None
            if box is None or who_is(box, ignored) is not None:
                continue
            is_person = who_is(box, people) is not None
            if counted and alert.priority is not Priority.LOW:
                counts["people" if is_person else "false"] += 1
            if confirms or not is_person:
                verdict = Verdict.CONFIRM if is_person else Verdict.REJECT
                decider.step(now_s, Answer(alert.id, verdict))
                rejected += not is_person
    return counts


def figures(sites: list[list[Shot]], *, confirms: bool = False) -> str:
    off, on = (
        sum((interruptions(shots, needed, confirms=confirms) for shots in sites), Counter())
        for needed in (0, DecisionSettings().look_alike_rejections)
    )
    return "".join(
        f"{kind:>10} {off[kind] - on[kind]:4} of {off[kind]:4}" for kind in ("false", "people")
    )


def fooling_sites(perception: Perception, grounds: Grounds, first_seed: int) -> Iterator[Site]:
    """Most things never fool the detector. Give the sites where two copies in six do."""
    threshold = DecisionSettings().detect_threshold
    for seed in count(first_seed):
        site = Site(seed, grounds)
        sightings = look(perception, site.picture(things=6, people=0)[0]).sightings
        if sum(each.score >= threshold for each in sightings) >= 2:
            yield site


def main(data: Path, split: str = "test") -> None:
    perception, grounds = Perception(Settings()), Grounds(background_photos(data / "backgrounds"))

    def shot(site: Site, things: int, people: int, clothes: Sequence[Clothes] = ()) -> Shot:
        image, truths = site.picture(things, people, clothes)
        return Shot(look(perception, image), [each.box for each in truths])

    usual, disguised = [], []
    for site in islice(fooling_sites(perception, grounds, FIRST_SEEDS[split]), SITES):
        usual.append([shot(site, 3, 4) for _ in range(PICTURES)])
        lessons = [each._replace(ignored=tuple(each.people)) for each in usual[-1][:3]]
        disguised.append([*lessons, shot(site, 0, 12, [(site.colour, DARK)] * 12)])
    table = {
        "renders": figures(usual),
        "  people confirmed": figures(usual, confirms=True),
        "  tops of the thing's colour": figures(disguised),
    }
    flights = defaultdict(lambda: defaultdict(list))
    for photo in read_dataset(data / "people" / f"{split}.json", split):
        seen = look(perception, photo.read())
        flights[photo.source][photo.group].append(Shot(seen, list(photo.people), photo.ignored))
    for source, groups in flights.items():
        table[f"{source} photos"] = figures(list(groups.values()))
    print("Sightings above low priority with the feature off, and how many of them it lowers")
    for name, row in table.items():
        print(f"{name:30}{row}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
