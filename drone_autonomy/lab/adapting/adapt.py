"""From a site's labels or empty footage to a new bundle, if old scenes do not suffer."""

import json
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from drone_autonomy.core.detection import bundle
from drone_autonomy.core.detection.bundle import Bundle
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.io.destination import whole_or_nothing
from drone_autonomy.lab.adapting.checks import Comparison, rendered_checks
from drone_autonomy.lab.adapting.footage import save_jpeg
from drone_autonomy.lab.adapting.judge import AdaptationCheck
from drone_autonomy.lab.adapting.material import Material
from drone_autonomy.lab.fitting.calibrate import carry_over, write_bundle
from drone_autonomy.lab.training.loop import Recipe, Trainer
from drone_autonomy.lab.training.network import Network
from drone_autonomy.lab.training.site import REHEARSED, SiteTiles, contact_sheet, mined
from drone_autonomy.lab.training.tiles import Tiles
from drone_autonomy.lab.training.train import export, quantiser_images, run_to_the_end
from drone_autonomy.lab.training.weights import load_network

IGNORED = "taught-to-ignore.jpg"
SHARES = (1.0, 0.75, 0.5, 0.25)
"""How much of the change in the weights is kept, until nothing suffers (Wortsman et al., 2022)."""


@dataclass(frozen=True)
class Effort:
    """How long to train, and on how many pictures of each rendered source to check."""

    steps: int
    scenes: int
    seed: int = 0

    @property
    def recipe(self) -> Recipe:
        return Recipe(
            self.steps,
            batch=12,
            learning_rate=1e-3,
            seed=self.seed,
            frozen=4,
            crops_a_tile=6,
            teacher=True,
        )


class HarmError(Exception):
    """Even the smallest share of the change made something worse."""

    def __init__(self, comparison: Comparison) -> None:
        super().__init__("; ".join(comparison.harms))
        self.comparison = comparison


def adapt(
    material: Material, out: Path, settings: Settings, effort: Effort, credit: Sequence[str] = ()
) -> tuple[Comparison, float]:
    """Write a bundle to the new folder `out`. Return how it does, and the share that was kept."""
    start = Bundle.open(settings.detector.bundle)
    if start.has(bundle.YOLO) or settings.detector.yolo:
        raise InputError("`adapt` trains the built-in detector, not a YOLO file")
    weights = start.path(bundle.WEIGHTS)
    with (
        whole_or_nothing(out, [footage.source for footage in material.empty]) as folder,
        tempfile.TemporaryDirectory() as scratch,
    ):
        rehearsed, old = material.old_scenes()
        rehearsal = Tiles(rehearsed, material.backgrounds, effort.seed, REHEARSED)
        taught, held_out = material.site(Path(scratch), settings)
        looked_at = mined(start.folder, [*taught, *held_out])
        site, unseen = looked_at[: len(taught)], looked_at[len(taught) :]
        save_jpeg(contact_sheet(site), folder / IGNORED)
        empty = [image for image in unseen or site if not image.labelled.people]
        rendered = rendered_checks(effort.scenes, rehearsal.grounds, empty, Path(scratch))
        judge = AdaptationCheck(
            start, [*held_out, *old, *rendered], site, settings.decision.alert_threshold
        )

        tiles = SiteTiles(site, rehearsal)
        trained, ranges = fine_tuned(weights, tiles, effort), quantiser_images(tiles)
        for share in SHARES:
            export(_blended(load_network(weights), trained, share), folder, ranges)
            fits, comparison = judge(folder)
            if not comparison.harms:
                break
        else:
            raise HarmError(comparison)
        record = {
            "started_from": {"bundle": start.name, "sha256": start.digest},
            "images": Counter(image.source for image in taught),
            "share_kept": share,
            **asdict(effort.recipe),
        }
        (folder / bundle.TRAINING).write_text(json.dumps(record, indent=2) + "\n")
        carry_over(start, folder)
        write_bundle(folder, fits, [*start.card.credits, *credit])
    return comparison, share


def fine_tuned(weights: Path, tiles: SiteTiles, effort: Effort) -> Network:
    network = load_network(weights)
    run_to_the_end(Trainer(network, tiles, effort.recipe))
    return network.cpu()


def _blended(start: Network, trained: Network, share: float) -> Network:
    for first, last in zip(start.parameters(), trained.parameters(), strict=True):
        first.data.lerp_(last.data, share)
    return start
