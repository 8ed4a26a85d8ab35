"""The folder of a replay's results, and the files that belong there."""

from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.ground.exports import EXPORTS
from drone_autonomy.io.destination import check_out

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
    if source.resolve().is_relative_to(out.resolve() / BAG):
        raise InputError(f"--out {out} would replace the recording itself")
    check_out(out, _RESULTS, overwrite=overwrite, sources=[source])
    if strangers := {f"{BAG}/{file.name}" for file in (out / BAG).glob("*")} - {*_RESULTS}:
        raise InputError(f"{out / min(strangers)} is in the way, and is not a result of replay")


def make_room(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for name in _RESULTS:
        (out / name).unlink(missing_ok=True)
    if (out / BAG).exists():
        (out / BAG).rmdir()
