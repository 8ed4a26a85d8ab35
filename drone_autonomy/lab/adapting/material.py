"""What a team gives `adapt`, read and split into what is learnt from and what is checked on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Verdict
from drone_autonomy.lab.adapting.checks import EMPTY, LABELLED, OLD
from drone_autonomy.lab.adapting.footage import Footage
from drone_autonomy.lab.adapting.verdicts import reviewed_images
from drone_autonomy.lab.training.datasets import LabelledImage, read_dataset
from drone_autonomy.lab.training.trials import spread_over_sources

MOST_STILLS = 160
"""Of one recording."""
HELD_OUT_EVERY = 5
MOST_OLD_CHECKS = 150
"""Of one source."""


@dataclass(frozen=True)
class Material:
    """Labels of the site, footage of it with nobody in view, and what is known of other places."""

    labels: Sequence[Path] = ()
    empty: Sequence[Footage] = ()
    old: Path | None = None
    backgrounds: Path | None = None
    searches: Sequence[Path] = ()

    def site(
        self, scratch: Path, settings: Settings
    ) -> tuple[list[LabelledImage], list[LabelledImage]]:
        """Return the images to learn from, and the held-out ones."""
        images = [
            replace(image, source=LABELLED)
            for labels in self.labels
            # Any folder of photos reads as YOLO with nobody in it, which would be learnt as true.
            for image in read_dataset(labels, "train", peopled=labels.suffix.lower() != ".json")
        ]
        for number, search in enumerate(self.searches):
            reviewed = reviewed_images(search, settings, scratch / f"search {number}")
            images += [
                replace(each, source=LABELLED if each.people else EMPTY) for each in reviewed
            ]
        for number, footage in enumerate(self.empty):
            verdicts = {verdict for frame in footage.answered().values() for _, verdict in frame}
            if Verdict.CONFIRM in verdicts:
                raise InputError(
                    f"{footage.source} is not empty: the operator confirmed a person in it. "
                    "Label it, with `drone-autonomy pick`"
                )
            stills = footage.sample(MOST_STILLS, scratch / f"empty {number}")
            images += [LabelledImage(path, (), source=EMPTY) for path in stills]
        return _split(images, set(range(HELD_OUT_EVERY - 1, len(images), HELD_OUT_EVERY)))

    def old_scenes(self) -> tuple[list[LabelledImage], list[LabelledImage]]:
        """Return the team's old images to rehearse, and those to check on."""
        images = read_dataset(self.old, "train") if self.old else []
        checked = {2 * index for index in spread_over_sources(images[::2], MOST_OLD_CHECKS)}
        rehearsed, checks = _split(images, checked)
        return rehearsed, [replace(image, source=f"{OLD}{image.source}") for image in checks]


def _split(
    images: list[LabelledImage], held_out: set[int]
) -> tuple[list[LabelledImage], list[LabelledImage]]:
    kept = [image for index, image in enumerate(images) if index not in held_out]
    return kept, [images[index] for index in sorted(held_out)]
