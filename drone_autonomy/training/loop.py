"""The one training loop: seeded, and resumable to the same weights."""

import math
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast

import cv2
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from drone_autonomy.errors import InputError
from drone_autonomy.training.crops import SIDE, Pool
from drone_autonomy.training.evidence import default_boxes
from drone_autonomy.training.losses import WEIGHTS, losses
from drone_autonomy.training.network import Network
from drone_autonomy.training.tiles import Tile, Tiles

CROPS_A_TILE = 32
POOL_STEPS = 512
"""A tile stays in the pool for this many steps."""
HEAD_START_STEPS = 64
"""The pool holds this many steps' tiles before the first step."""
SAVE_EVERY_STEPS = 500


@dataclass(frozen=True)
class Recipe:
    """How long and how hard to train."""

    steps: int
    batch: int
    learning_rate: float
    seed: int

    def rate_at(self, step: int) -> float:
        warmed = min(1, (step + 1) / min(300, self.steps / 10))
        return self.learning_rate * warmed * (0.505 + 0.495 * math.cos(math.pi * step / self.steps))


class Trainer:
    """Trains `network` in place, keeping its progress in the file `state`."""

    def __init__(self, network: Network, tiles: Tiles, recipe: Recipe, state: Path) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network = network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.tiles, self.recipe, self.state = tiles, recipe, state
        kernels = [weights for weights in network.parameters() if weights.ndim > 1]
        others = [weights for weights in network.parameters() if weights.ndim <= 1]
        self.optimiser = torch.optim.AdamW(
            [{"params": kernels, "weight_decay": 0.05}, {"params": others, "weight_decay": 0}],
            fused=True,
        )
        self.step = 0
        if state.exists():
            self._resume()

    def run(self) -> Iterator[dict[str, Tensor]]:
        """Train to the end, yielding each step's losses."""
        on_gpu = self.device.type == "cuda"
        torch.backends.cudnn.benchmark = True
        forward = torch.compile(self.network.train()) if on_gpu else self.network.train()
        defaults = default_boxes(SIDE).to(self.device)
        for pool in self._pools():
            torch.manual_seed(hash((self.recipe.seed, self.step)))
            batch = pool.batch(self.recipe.batch)
            with torch.autocast("cuda", torch.bfloat16, enabled=on_gpu):
                boxes, regions = forward(batch.images)
            terms = losses(boxes, regions, defaults, batch, self.step / self.recipe.steps)
            self._descend(torch.stack([WEIGHTS[name] * term for name, term in terms.items()]).sum())
            self.step += 1
            if self.step % SAVE_EVERY_STEPS == 0:
                self.save()
            yield {name: term.detach() for name, term in terms.items()}

    def _descend(self, loss: Tensor) -> None:
        for group in self.optimiser.param_groups:
            group["lr"] = self.recipe.rate_at(self.step)
        self.optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(self.network.parameters(), 10)
        self.optimiser.step()

    def _pools(self) -> Iterator[Pool]:
        """Yield the pool for each step that is left, filled as an unbroken run would have it."""
        fresh = math.ceil(self.recipe.batch / CROPS_A_TILE)
        pool = Pool(POOL_STEPS * fresh, self.device)
        first_trained = self.step + HEAD_START_STEPS
        loads = range(max(0, first_trained - POOL_STEPS), self.recipe.steps + HEAD_START_STEPS)
        loader = DataLoader(
            cast("Dataset[Tile]", self.tiles),
            batch_sampler=[list(range(load * fresh, (load + 1) * fresh)) for load in loads],
            num_workers=max(1, len(os.sched_getaffinity(0)) - 1),
            worker_init_fn=_one_thread,
            multiprocessing_context="spawn",  # OpenCV's threads can deadlock a forked worker
            prefetch_factor=4,
            pin_memory=self.device.type == "cuda",
        )
        for load, tiles in zip(loads, loader, strict=True):
            pool.add(load * fresh, tiles)
            if load >= first_trained:
                yield pool

    def save(self) -> None:
        """Write the progress so far. An interrupted write leaves the last one whole."""
        progress = {
            "recipe": asdict(self.recipe),
            "step": self.step,
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
        }
        partial = self.state.with_suffix(".partial")
        torch.save(progress, partial)
        partial.replace(self.state)

    def _resume(self) -> None:
        progress: dict[str, Any] = torch.load(self.state, self.device, weights_only=True)
        if progress["recipe"] != asdict(self.recipe):
            raise InputError(f"{self.state} was begun with other options: {progress['recipe']}")
        self.network.load_state_dict(progress["network"])
        self.optimiser.load_state_dict(progress["optimiser"])
        self.step = progress["step"]


def _one_thread(_worker: int) -> None:
    cv2.setNumThreads(1)
