"""A model bundle: one folder with the network, all that was fitted to it, and a card."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from drone_autonomy.core.errors import InputError, faults_of

FORMAT_VERSION = 2
"""2 added the encoder and the verifier, and took the decoding of boxes out of the network."""
DEFAULT_BUNDLE = Path(__file__).parents[2] / "models" / "default"
CARD = "card.json"
WEIGHTS = "weights.safetensors"
TRAINING = "training.json"
ENCODER = "encoder.onnx"
VERIFIER = "verifier.json"
YOLO = "yolo.onnx"

Precision = Literal["int8", "float16"]
PRECISIONS: tuple[Precision, ...] = ("int8", "float16")
_Part = TypeVar("_Part", bound=BaseModel)


def network_file(precision: Precision) -> str:
    return f"network.{precision}.onnx"


def detection_file(precision: Precision) -> str:
    return f"detection.{precision}.json"


def scene_file(precision: Precision) -> str:
    return f"scene.{precision}.json"


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class _Versioned(BaseModel):
    format_version: int = FORMAT_VERSION


class Card(_Versioned):
    """What a bundle is, and the hash of each of its parts."""

    name: str
    sha256: dict[str, str]
    credits: list[str]
    validation_ap50: dict[Precision, dict[str, float]]


@dataclass(frozen=True)
class Bundle:
    """A bundle whose parts are known to belong together."""

    folder: Path
    card: Card
    digest: str
    """The card's hash, which names the whole bundle."""

    @classmethod
    def open(cls, folder: str | Path = "") -> "Bundle":
        """Check and open a folder, or the bundle that ships with the package."""
        path = Path(folder or DEFAULT_BUNDLE).expanduser() / CARD
        if not path.is_file():
            raise InputError(f"{path.parent} is not a model bundle: it has no {CARD}")
        if (version := _parsed(path, _Versioned).format_version) > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, newer than the {FORMAT_VERSION} "
                "that this release reads: upgrade drone_autonomy"
            )
        bundle = cls(path.parent, _parsed(path, Card), sha256(path.read_bytes()))
        for name in bundle.card.sha256:
            part = bundle.path(name)
            if name == WEIGHTS and not part.exists():
                continue  # only training reads them, so an aircraft has none
            if not part.is_file() or sha256(part.read_bytes()) != bundle.card.sha256[name]:
                raise InputError(f"{part} is missing, damaged or from another bundle")
        return bundle

    @property
    def name(self) -> str:
        return self.card.name

    def has(self, name: str) -> bool:
        return name in self.card.sha256

    def path(self, name: str) -> Path:
        if not self.has(name):
            raise InputError(f"{self.folder / CARD} does not list {name}")
        return self.folder / name

    def read(self, name: str, shape: type[_Part]) -> _Part:
        return _parsed(self.path(name), shape)


def _parsed(path: Path, shape: type[_Part]) -> _Part:
    try:
        return shape.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {faults_of(error)}") from error
