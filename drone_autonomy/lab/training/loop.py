"""The one training loop: seeded, and resumable to the same weights."""

import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from drone_autonomy.core.errors import InputError
from drone_autonomy.lab.training.crops import SIDE, Pool
from drone_autonomy.lab.training.evidence import default_boxes
from drone_autonomy.lab.training.losses import WEIGHTS, losses
from drone_autonomy.lab.training.network import Network
from drone_autonomy.lab.training.parallel import cores, streamed
from drone_autonomy.lab.training.teacher import Teacher
from drone_autonomy.lab.training.tiles import TileSource, stacked

POOL_BATCHES = 16
"""The pool holds as many tiles as this many batches have crops."""
HEAD_START_BATCHES = 2
"""It holds this many before the first step."""
STEADY_BATCH = 64
"""A smaller batch's statistics are too noisy to normalise by, so the stored ones are kept."""
SAVE_EVERY_STEPS = 500


@dataclass(frozen=True)
class Recipe:
    """How long and how hard to train."""

    steps: int
    batch: int
    learning_rate: float
    seed: int
    frozen: int = 0
    """How many stages of the backbone stay as they are. The stem goes with the first."""
    crops_a_tile: int = 32
    teacher: bool = False
    """Hold the network to its starting answers, wherever a tile does not teach."""
    clutter_share: float = 0.0

    def rate_at(self, step: int) -> float:
        warmed = min(1, (step + 1) / min(300, self.steps / 10))
        return self.learning_rate * warmed * (0.505 + 0.495 * math.cos(math.pi * step / self.steps))


class Trainer:
    """Trains `network` in place, keeping its progress in the file `state` if there is one."""

    def __init__(
        self, network: Network, tiles: TileSource, recipe: Recipe, state: Path | None = None
    ) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network = network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.tiles, self.recipe, self.state = tiles, recipe, state
        if recipe.frozen:
            for part in (network.conv_stem, network.bn1, network.blocks[: recipe.frozen]):
                part.requires_grad_(requires_grad=False)
        kernels = [weights for weights in network.parameters() if weights.ndim > 1]
        others = [weights for weights in network.parameters() if weights.ndim <= 1]
        self.optimiser = torch.optim.AdamW(
            [{"params": kernels, "weight_decay": 0.05}, {"params": others, "weight_decay": 0}],
            fused=True,
        )
        self._teacher = Teacher(network, recipe.clutter_share) if recipe.teacher else None
        self.step = 0
        if state and state.exists():
            self._resume(state)

    def run(self) -> Generator[dict[str, Tensor], None, None]:
        """Train to the end, yielding each step's weighted losses."""
        on_gpu = self.device.type == "cuda"
        torch.backends.cudnn.benchmark = True
        self._set_modes()
        forward = torch.compile(self.network) if on_gpu else self.network
        defaults = default_boxes(SIDE).to(self.device)
        for pool in self._pools():
            torch.manual_seed(hash((self.recipe.seed, self.step)))
            progress = self.step / self.recipe.steps
            if self._teacher:
                batch = pool.batch(self.recipe.batch, twin_share=0)
                terms = self._teacher.losses(defaults, batch, progress)
            else:
                batch = pool.batch(self.recipe.batch)
                with torch.autocast("cuda", torch.bfloat16, enabled=on_gpu):
                    boxes, regions = forward(batch.images)
                terms = losses(boxes, regions, defaults, batch, progress)
                terms = {name: WEIGHTS[name] * term for name, term in terms.items()}
            self._descend(torch.stack([*terms.values()]).sum())
            self.step += 1
            if self.step % SAVE_EVERY_STEPS == 0:
                self.save()
            yield {name: term.detach() for name, term in terms.items()}

    def _set_modes(self) -> None:
        live = self.recipe.batch >= STEADY_BATCH and not self.recipe.teacher
        for layer in self.network.train().modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.train(live and layer.weight.requires_grad)

    def _descend(self, loss: Tensor) -> None:
        for group in self.optimiser.param_groups:
            group["lr"] = self.recipe.rate_at(self.step)
        self.optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(self.network.parameters(), 10)
        self.optimiser.step()

    def _pools(self) -> Generator[Pool, None, None]:
        """Yield the pool for each step that is left, filled as an unbroken run would have it."""
        reuse = self.recipe.crops_a_tile
        fresh = math.ceil(self.recipe.batch / reuse)
        kept_steps, head_start = POOL_BATCHES * reuse, HEAD_START_BATCHES * reuse
        pool = Pool(kept_steps * fresh, self.device)
        first_trained = self.step + head_start
        loads = range(max(0, first_trained - kept_steps), self.recipe.steps + head_start)
        indexes = [range(load * fresh, (load + 1) * fresh) for load in loads]
        with closing(streamed(partial(stacked, self.tiles), indexes, max(1, cores() - 1))) as drawn:
            for load, fields in zip(loads, drawn, strict=True):
                pool.add(load * fresh, [torch.from_numpy(field) for field in fields])
                if load >= first_trained:
                    yield pool

    def save(self) -> None:
        """Write the progress so far. An interrupted write leaves the last one whole."""
        if not self.state:
            return
        progress = {
            "recipe": asdict(self.recipe),
            "step": self.step,
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
        }
        unfinished = self.state.with_suffix(".partial")
        torch.save(progress, unfinished)
        unfinished.replace(self.state)

    def _resume(self, state: Path) -> None:
        progress: dict[str, Any] = torch.load(state, self.device, weights_only=True)
        if Recipe(**progress["recipe"]) != self.recipe:
            raise InputError(f"{state} was begun with other options: {progress['recipe']}")
        self.network.load_state_dict(progress["network"])
        self.optimiser.load_state_dict(progress["optimiser"])
        self.step = progress["step"]
