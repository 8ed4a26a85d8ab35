"""From a site's labels or empty footage to a new bundle, if old scenes do not suffer."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from drone_autonomy.perception import bundle
from drone_autonomy.perception.bundle import Bundle, Precision
from drone_autonomy.perception.detector import Sight
from drone_autonomy.reliability.calibration import Calibration
from drone_autonomy.reliability.scene import SceneModel
from drone_autonomy.settings import Settings
from drone_autonomy.sim.scenes import Grounds
from drone_autonomy.training.adapting import checks, refit
from drone_autonomy.training.adapting.checks import Comparison, Tally, figures_by_source
from drone_autonomy.training.adapting.footage import save_jpeg
from drone_autonomy.training.adapting.material import Material
from drone_autonomy.training.adapting.site import SiteImage, SiteTiles, contact_sheet
from drone_autonomy.training.datasets import Labelled
from drone_autonomy.training.destination import whole_or_nothing
from drone_autonomy.training.fitting.calibrate import Fit, write_bundle
from drone_autonomy.training.fitting.survey import Networks
from drone_autonomy.training.loop import Recipe, Trainer
from drone_autonomy.training.network import Network
from drone_autonomy.training.tiles import Tiles
from drone_autonomy.training.train import export, quantiser_images, run_to_the_end
from drone_autonomy.training.trials import CLEAN, Plan, Trial
from drone_autonomy.training.weights import load_network

IGNORED = "taught-to-ignore.jpg"
SHARES = (1.0, 0.75, 0.5, 0.25)
"""How much of the change in the weights is kept, until nothing suffers (Wortsman et al., 2022)."""
REHEARSED = ("town", "country", "rocky", "sea", "sea", "shore", "winter", "thermal", "thermal")


@dataclass(frozen=True)
class Effort:
    """How long to train, and on how many pictures of each rendered source to check."""

    steps: int
    scenes: int
    seed: int = 0

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.steps, 12, 7e-4, self.seed, frozen=4, crops_a_tile=6, teacher=True)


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
    weights, threshold = start.path(bundle.WEIGHTS), settings.decision.alert_threshold
    with (
        whole_or_nothing(out, [footage.source for footage in material.empty]) as folder,
        tempfile.TemporaryDirectory() as temporary,
    ):
        scratch = Path(temporary)
        rehearsed, old = material.old_scenes()
        rehearsal = Tiles(rehearsed, material.backgrounds, effort.seed, REHEARSED)
        taught, held_out = material.site(scratch)
        site, unseen = _mined(start, taught), _mined(start, held_out)
        save_jpeg(contact_sheet(site), folder / IGNORED)
        empty = [image for image in unseen or site if not image.labelled.people]
        rendered = checks.rendered_checks(effort.scenes, rehearsal.grounds, empty, scratch)
        pictures = [*held_out, *old, *rendered]
        before = _examined(Networks(start.folder), pictures, "Scoring the start")

        tiles = SiteTiles(site, rehearsal)
        trainer = Trainer(load_network(weights), tiles, effort.recipe, scratch / "progress.pt")
        run_to_the_end(trainer)
        ranges = quantiser_images(tiles)
        for share, network in _retreat(load_network(weights), trainer.network.cpu()):
            export(network, folder, ranges)
            after = _examined(Networks(folder), pictures, f"Checking {share:.0%} of the change")
            fits, comparisons = {}, []
            for precision in bundle.PRECISIONS:
                fits[precision], comparison = _refitted(
                    start, precision, before[precision], after[precision], site, threshold
                )
                comparisons.append(comparison)
            if not any(each.harms for each in comparisons):
                record = {
                    "started_from": {"bundle": start.name, "sha256": start.digest},
                    "images": Counter(image.source for image in taught),
                    "share_kept": share,
                    **asdict(effort.recipe),
                }
                (folder / bundle.TRAINING).write_text(json.dumps(record, indent=2) + "\n")
                write_bundle(folder, fits, [*start.card.credits, *credit])
                return comparisons[0], share
        raise HarmError(next(each for each in comparisons if each.harms))


def _examined(
    networks: Networks, images: Sequence[Labelled], description: str
) -> dict[Precision, list[Trial[Sight]]]:
    plans = [Plan(scene, image, [CLEAN]) for scene, image in enumerate(images)]
    return networks.examine(plans, Grounds(()), description)


def _mined(start: Bundle, images: Sequence[Labelled]) -> list[SiteImage]:
    trials = _examined(Networks(start.folder, ["int8"]), images, "Finding false alarms")["int8"]
    return [SiteImage.mined(image, trial) for image, trial in zip(images, trials, strict=True)]


def _retreat(start: Network, trained: Network) -> Iterator[tuple[float, Network]]:
    """Yield networks from the trained one back towards the start."""
    ends = [
        (a.data.clone(), b.data)
        for a, b in zip(start.parameters(), trained.parameters(), strict=True)
    ]
    for share in SHARES:
        for weights, (first, last) in zip(start.parameters(), ends, strict=True):
            weights.data = first.lerp(last, share)
        yield share, start


def _refitted(
    start: Bundle,
    precision: Precision,
    before: Sequence[Trial[Sight]],
    after: Sequence[Trial[Sight]],
    site: Sequence[SiteImage],
    threshold: float,
) -> tuple[Fit, Comparison]:
    old = start.read(bundle.detection_file(precision), Calibration)
    scene = start.read(bundle.scene_file(precision), SceneModel)
    pairs = [pair for pair in zip(before, after, strict=True) if pair[0].source not in checks.SITE]
    new = refit.rescored(old, pairs, [trial for trial in after if trial.source == checks.LABELLED])
    tallies = Tally.of([pair[0] for pair in pairs], old), Tally.of([pair[1] for pair in pairs], new)
    scene = scene.model_copy(
        update={
            "novelty": refit.widened(scene.novelty, np.array([image.features for image in site])),
            "recall": refit.shifted(scene.recall, *tallies),
        }
    )
    comparison = Comparison(
        figures_by_source(before, old, threshold), figures_by_source(after, new, threshold)
    )
    ap50 = {source: each.ap50 for source, each in comparison.after.items() if each.ap50 is not None}
    return Fit(new, scene, ap50), comparison
