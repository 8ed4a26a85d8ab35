"""Set our signals beside Monte Carlo dropout and an ensemble, on the same spoiled pictures.

Usage: python -m benchmarks.core.uncertainty LABELS IMAGES WEIGHTS..., with IMAGES taken from each
source and each of WEIGHTS a further member of the ensemble. It needs the `train` extra.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from drone_autonomy.core.detection.bundle import DEFAULT_BUNDLE, WEIGHTS
from drone_autonomy.core.detection.input_buffer import InputBuffer
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.frames import Image
from drone_autonomy.lab.evaluation import evaluate, scoreboard
from drone_autonomy.lab.evaluation.outcomes import Frames, PictureEvaluator, PictureResult
from drone_autonomy.lab.evaluation.printing import print_table
from drone_autonomy.lab.training.datasets import read_dataset
from drone_autonomy.lab.training.evidence import Evidence
from drone_autonomy.lab.training.network import Network
from drone_autonomy.lab.training.trials import Plan, TrialRunner
from drone_autonomy.lab.training.weights import load_network

SAMPLES = 4
DROPOUT = 0.05
SENSOR_NOISE = 2.0
TOP_BOXES = 10
CONDITIONS_AN_IMAGE = 9


def scores_of(network: Network, pixels: torch.Tensor) -> torch.Tensor:
    return Evidence(network(pixels)[0][0]).score


def disagreement(samples: list[torch.Tensor]) -> float:
    """Return the spread of the best boxes' scores, as a share of their mean."""
    scores = torch.stack(samples)
    best = scores[:, scores.mean(0).topk(TOP_BOXES).indices]
    return float(best.std(0).mean() / best.mean())


@dataclass
class Baselines:
    """Judges a picture as the aircraft does, and then as each baseline would."""

    judge: PictureEvaluator
    members: list[Path]

    @cached_property
    def _ensemble(self) -> list[Network]:
        torch.set_num_threads(1)
        return [load_network(path) for path in (DEFAULT_BUNDLE / WEIGHTS, *self.members)]

    @cached_property
    def _dropping(self) -> Network:
        network = load_network(DEFAULT_BUNDLE / WEIGHTS)
        for stage in network.blocks[1:]:
            stage.register_forward_hook(lambda _stage, _in, out: functional.dropout(out, DROPOUT))
        return network

    @torch.no_grad()
    def __call__(self, image: Image) -> tuple[PictureResult, dict[str, tuple[float, float]]]:
        padded = InputBuffer(*image.shape[:2]).holding(image)["image"]
        pixels = torch.from_numpy(padded[..., [2, 1, 0]]).permute(0, 3, 1, 2).float()
        torch.manual_seed(0)
        methods: dict[str, Callable[[], list[torch.Tensor]]] = {
            "Monte Carlo dropout": lambda: [
                scores_of(self._dropping, pixels + SENSOR_NOISE * torch.randn_like(pixels))
                for _ in range(SAMPLES)
            ],
            "ensemble": lambda: [scores_of(member, pixels) for member in self._ensemble],
        }
        started_s = time.process_time()
        judged = self.judge(image)
        ours_s, signals = time.process_time() - started_s, {}
        for name, sample in methods.items():
            started_s = time.process_time()
            signals[name] = disagreement(sample()), (time.process_time() - started_s) / ours_s
        return judged, signals


def main(labels: Path, images: int, members: list[Path]) -> None:
    settings, rng = Settings(), np.random.default_rng(0)
    plans = []
    for scene, image, (clean, *spoiled) in evaluate.plans(read_dataset(labels, "test"), images, 0):
        if spoiled:
            picked = rng.choice(len(spoiled), CONDITIONS_AN_IMAGE, replace=False)
            plans.append(Plan(scene, image, [clean, *(spoiled[index] for index in picked)]))
    trials = TrialRunner(Baselines(PictureEvaluator(settings), members), evaluate.SEED).run(
        plans, "Sampling"
    )
    ours = [replace(trial, result=trial.result[0]) for trial in trials]
    frames = Frames(ours, settings.decision.alert_threshold)
    sampled = [trial.result[1] for trial in trials]
    baselines = {name: np.array([each[name] for each in sampled]) for name in sampled[0]}
    signals = scoreboard.blindness_signals(frames)
    signals |= {name: rows[:, 0] for name, rows in baselines.items()}
    table = scoreboard.blindness(frames, signals)
    for name, rows in baselines.items():
        table[name]["times our cost"] = float(np.median(rows[:, 1]))
    print_table(f"Is it blind? {frames.blind.sum()} blind, {frames.sighted.sum()} sighted", table)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), [Path(each) for each in sys.argv[3:]])
