"""What every fitted part is made of. They are fitted with scikit-learn and run on numpy alone."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator

from drone_autonomy.core.types.arrays import Floats


def _shortened(array: Floats) -> object:
    return np.char.mod("%.6g", array).astype(float).tolist()


Array = Annotated[
    Floats,
    PlainValidator(lambda numbers: np.asarray(numbers, np.float32)),
    PlainSerializer(_shortened),
]


class Fitted(BaseModel):
    """A frozen part of a bundle, stored as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Affine(Fitted):
    """A linear map, or a stack of them along the first axis."""

    weights: Array
    bias: Array

    def __call__(self, rows: Floats) -> Floats:
        return rows @ self.weights + self.bias


class MlpEnsemble(Fitted):
    """Small perceptrons, each fitted to its own resample of the scenes."""

    hidden: Affine
    output: Affine

    def __call__(self, rows: Floats) -> Floats:
        """Return probabilities by member, row and output."""
        return sigmoid(self.output(np.tanh(self.hidden(rows))))


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def logit(chance: Floats) -> Floats:
    chance = chance.clip(1e-4, 1 - 1e-4)
    return np.asarray(np.log(chance / (1 - chance)))
