"""Files of evidence, from `evaluate` and from `tune`: the shipped ones, and a team's own."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from drone_autonomy.core.detection.bundle import sha256
from drone_autonomy.core.errors import InputError, faults_of
from drone_autonomy.lab.safety import counts
from drone_autonomy.lab.safety.counts import Counts
from drone_autonomy.lab.tuning import results
from drone_autonomy.lab.tuning.results import TuneResult

SHIPPED = Path(__file__).with_name("shipped")
_NAMES = (counts.FILE, results.RESULT)
_Content = TypeVar("_Content", Counts, TuneResult)


@dataclass(frozen=True)
class EvidenceFile(Generic[_Content]):
    """One file, with the short name that findings cite it by."""

    label: str
    path: Path
    sha256: str
    shipped: bool
    content: _Content


class _Header(BaseModel):
    format_version: int
    budget: object = None


def read_evidence(
    given: Iterable[Path],
) -> tuple[list[EvidenceFile[Counts]], list[EvidenceFile[TuneResult]]]:
    shipped = [*sorted(SHIPPED.glob("*.json")), results.SHIPPED]
    paths = dict.fromkeys([*shipped, *(file for path in given for file in _files_in(path))])
    pictures, flights = [], []
    for number, path in enumerate(paths, 1):
        text = path.read_bytes()
        about = f"E{number}", path, sha256(text), path in shipped
        content = _parsed(path, text)
        if isinstance(content, Counts):
            pictures.append(EvidenceFile(*about, content))
        else:
            flights.append(EvidenceFile(*about, content))
    return pictures, flights


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := [path / name for name in _NAMES if (path / name).exists()]:
        return files
    raise InputError(f"{path} holds no {' or '.join(_NAMES)}: name the --out of evaluate or tune")


def _parsed(path: Path, text: bytes) -> Counts | TuneResult:
    try:
        header = _Header.model_validate_json(text)
        if header.format_version > 1:
            raise InputError(f"{path} is from a newer release: upgrade drone_autonomy")
        return (TuneResult if header.budget else Counts).model_validate_json(text)
    except ValidationError as error:
        raise InputError(
            f"{path} is not a whole {' or '.join(_NAMES)}: {faults_of(error)}"
        ) from None
