"""The folder of a replay's results, which costs the user no recording and no earlier result."""

from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.ground.exports import EXPORTS
from drone_autonomy.io.opening import is_bag

REPORT, SUMMARY = "report.html", "summary.json"
FRAMES, EVENTS, BAG = "frames.jsonl", "events.jsonl", "bag"
_RESULTS = (
    REPORT,
    SUMMARY,
    FRAMES,
    EVENTS,
    f"{BAG}/{BAG}_0.mcap",
    f"{BAG}/metadata.yaml",
    *EXPORTS,
)


def check_destination(source: Path, out: Path, *, overwrite: bool) -> None:
    source, folder = source.resolve(), out.resolve()
    is_part = source.is_file() and (source.parent / "metadata.yaml").is_file()
    inside = folder.is_relative_to(source.parent if is_part else source)
    if folder == source or (inside and is_bag(source)):
        raise InputError(f"--out {out} is part of the recording, which is never written to")
    if source.is_relative_to(folder / BAG):
        raise InputError(f"--out {out} would replace the recording itself")
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is a file, not a folder")
    if not overwrite and any((out / name).exists() for name in _RESULTS):
        raise InputError(f"{out} holds earlier results; name another folder, or add --overwrite")
    if strangers := {f"{BAG}/{file.name}" for file in (out / BAG).glob("*")} - {*_RESULTS}:
        raise InputError(f"{out / min(strangers)} is in the way, and is not a result of replay")


def make_room(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for name in _RESULTS:
        (out / name).unlink(missing_ok=True)
    if (out / BAG).exists():
        (out / BAG).rmdir()
