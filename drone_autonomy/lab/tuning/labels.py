"""Where the people are in each frame of a recording."""

import csv
import re
from collections import defaultdict
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from drone_autonomy.core.errors import InputError, faults_of
from drone_autonomy.core.settings.files import encoding_of
from drone_autonomy.core.types.geometry import Box

Labels = dict[int, dict[int, Box]]
"""Each person's box by their id, for each frame that shows anybody. Frames count from 1.

A box that is marked to be ignored has a negative id: it is neither a person to find nor a mistake.
"""

TRACKS, BOXES = ".labels.txt", ".boxes.json"
_HEADER = "frame,id,left,top,width,height"
_NOBODY = f"If nobody is in view, its one line is {_HEADER}"
_Size = Annotated[float, Field(gt=0, allow_inf_nan=False)]
_Edge = Annotated[float, Field(allow_inf_nan=False)]
_BOXES = TypeAdapter(list[tuple[_Edge, _Edge, _Size, _Size] | None])


class _Row(BaseModel):
    """The columns of a MOT 1.1 file, in order."""

    frame: int = Field(ge=1)
    id: int
    left: _Edge
    top: _Edge
    width: _Size
    height: _Size
    counted: float = 1
    label: str = ""


def labels_of(recording: Path) -> Labels:
    """Read the labels that lie beside a recording, under its name."""
    name = recording.resolve().name if recording.is_dir() else recording.stem
    folder = recording.resolve().parent if recording.is_dir() else recording.parent
    tracks, boxes = folder / f"{name}{TRACKS}", folder / f"{name}{BOXES}"
    if tracks.exists():
        return read_tracks(tracks)
    if boxes.exists():
        return read_boxes(boxes)
    raise InputError(f"{recording} has no labels: save them as {tracks}. {_NOBODY}")


def read_tracks(path: Path) -> Labels:
    """Read the `gt.txt` of a MOT 1.1 export."""
    labels: Labels = defaultdict(dict)
    kinds = set()
    if not (text := _text(path)).strip():
        raise InputError(f"{path} is empty, as a failed export would be. {_NOBODY}")
    columns = list(_Row.model_fields)
    for number, cells in enumerate(_table(text, path), 1):
        names = [cell.lower() for cell in cells]
        if is_header := set(names[:6]) == set(_HEADER.split(",")):
            columns[:6] = names[:6]
        if is_header or not any(cells) or names[0].startswith("sep="):
            continue
        row = _row(dict(zip(columns, cells, strict=False)), f"{path}, line {number}")
        person = row.id if row.counted else -1 - row.id
        if person in labels[row.frame]:
            raise InputError(f"{path}, line {number}: frame {row.frame} has id {row.id} twice")
        labels[row.frame][person] = Box(row.left, row.top, row.width, row.height)
        kinds.add(row.label)
    if len(kinds) > 1:
        raise InputError(
            f"{path} has the classes {sorted(kinds)[:5]} in its 8th column: keep only the people"
        )
    return dict(labels)


def read_boxes(path: Path) -> Labels:
    """Read one person's box, or null, for each frame."""
    try:
        boxes = _BOXES.validate_json(_text(path))
    except ValidationError as error:
        raise InputError(
            f"{path} must list [left, top, width, height] or null for each frame: "
            f"{faults_of(error)}"
        ) from None
    return {frame: {1: Box(*box)} for frame, box in enumerate(boxes, 1) if box}


def _text(path: Path) -> str:
    try:
        data = path.read_bytes()
        return data.decode(encoding_of(data))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None


def _table(text: str, path: Path) -> list[list[str]]:
    """Split as a spreadsheet saved it. Between semicolons or tabs, a comma is a decimal point."""
    delimiter = next((each for each in ";\t" if len(re.findall(f"[^,]{each}", text)) > 4), ",")
    if delimiter != "," and re.search(r"\d,\d", text):
        if re.search(r"\d\.\d", text):
            raise InputError(f"{path} has numbers with points and with commas: use one of the two")
        text = text.replace(",", ".")
    try:
        return [
            list(map(str.strip, row)) for row in csv.reader(text.splitlines(), delimiter=delimiter)
        ]
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}") from None


def _row(cells: dict[str, str], where: str) -> _Row:
    if len(cells) < 6:
        raise InputError(f"{where}: expected {_HEADER}, with commas, semicolons or tabs between")
    try:
        row = _Row.model_validate({name: cell for name, cell in cells.items() if cell})
    except ValidationError as error:
        raise InputError(f"{where}: {faults_of(error)}") from None
    if row.id < 0:
        raise InputError(f"{where}: the box has no id; label people as tracks, not as shapes")
    return row
