"""The folder that a replay writes into, and what may be done with what is there already."""

import fcntl
import json
import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.ground.search.database import RECORD
from drone_autonomy.ground.search.record import Search, is_search
from drone_autonomy.ground.search.results import remove_file
from drone_autonomy.io.destination import check_out
from drone_autonomy.reports.sorties import Sorties, bag_files

REPORT, SUMMARY = "report.html", "summary.json"
FRAMES, EVENTS, BAG = "frames.jsonl", "events.jsonl", "bag"
REPLACED = "replaced"
"""Where `--overwrite` keeps a search that a replay cannot make again."""
_ALWAYS_WRITTEN = (REPORT, SUMMARY, FRAMES, EVENTS)
_EXPORTS_0_2 = ("search.geojson", "search.kml", "sightings.tak.zip", "gaps.plan")
_MARK_0_2 = b"This map covers only people who are visible from the air"


def check_destination(source: Path, out: Path, *, overwrite: bool) -> None:
    """Refuse a folder in which a new search cannot begin."""
    check_sources([source], out)
    if not overwrite and has_results(out):
        raise InputError(earlier_results(out))


def check_sources(sources: Iterable[Path], out: Path) -> None:
    """Refuse a folder in which a replay would harm a recording, or a file of the user's."""
    sources = list(sources)
    for source in (each.resolve() for each in sources):
        if source.is_relative_to(out.resolve() / BAG):
            raise InputError(f"--out {out} would replace the recording itself")
    check_out(out, sources=sources)
    ours = _files_of_0_2(out)
    if is_search(out):
        with Search(out) as search:
            ours = [name for name in _ALWAYS_WRITTEN if search.files.owns(name)]
    for name in _ALWAYS_WRITTEN:
        if os.path.lexists(out / name) and name not in ours:
            raise InputError(f"{out / name} is in the way, and is not a result of replay")


def has_results(out: Path) -> bool:
    """Whether a search there has anything in it. The console may have begun an empty one."""
    if not is_search(out):
        return bool(_files_of_0_2(out))
    with Search(out) as search:
        return bool(Sorties(search).all() or search.map_version[1] or search.finds.ranked())


def earlier_results(out: Path) -> str:
    if is_search(out):
        return f"{out} holds earlier results; add --add or --overwrite, or name another folder"
    return (
        f"{out} holds earlier results, of a release that kept no search to add to; "
        "name another folder, or add --overwrite"
    )


def is_open_elsewhere(out: Path) -> bool:
    """SQLite's last connection to close takes the write-ahead log away, even after a crash."""
    if is_search(out):
        Search(out).close()
    return (out / f"{RECORD}-wal").exists()


def lock(out: Path, files: ExitStack) -> None:
    """Keep other replays out until `files` closes. The console is not affected."""
    out.mkdir(parents=True, exist_ok=True)
    folder = os.open(out, os.O_RDONLY)
    files.callback(os.close, folder)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"another replay is writing to {out}; wait for it to end") from None


def clear(out: Path) -> None:
    """Remove what replay wrote. A record with verdicts or live flights is moved aside instead."""
    if not is_search(out):
        for name in _files_of_0_2(out):
            remove_file(out, name)
        return
    with Search(out) as search:
        views = [view for find in search.finds.ranked() for view in find.views]
        live = any(out.glob("station*.sqlite*")) or any(not v.id.startswith("#") for v in views)
        kept = out / REPLACED / f"{search.name}-{search.id[:8]}"
        if precious := live or any(view.review for view in views):
            kept.mkdir(parents=True)
            if search.terrain_path and search.terrain_path.exists():
                search.terrain_path.rename(kept / search.terrain_path.name)
        search.files.remove()
    for path in [out / RECORD, *out.glob("station*.sqlite*")]:
        if precious:
            path.rename(kept / path.name)
        else:
            path.unlink()


def _files_of_0_2(out: Path) -> list[str]:
    """Name what 0.2.0 wrote in a folder. It kept no list, so each file must show that it is its."""
    try:
        with (out / FRAMES).open("rb") as frames:
            first = frames.readline()
        if (out / SUMMARY).exists():
            summary = json.loads((out / SUMMARY).read_bytes())
            names = [*_ALWAYS_WRITTEN, *(n for n in _EXPORTS_0_2 if n in summary["exports"])]
            written_s = (out / SUMMARY).stat().st_mtime
        else:  # it was killed
            names, written_s = [FRAMES, EVENTS] if "expected_recall" in json.loads(first) else [], 0
    except (OSError, ValueError, LookupError, TypeError):
        return []

    def is_ours(path: Path) -> bool:
        if path.name not in _EXPORTS_0_2:
            return True
        untouched = path.is_file() and path.stat().st_mtime < written_s + 60
        return untouched and (path.suffix == ".zip" or _MARK_0_2 in path.read_bytes())

    return [name for name in names + bag_files(BAG) * bool(names) if is_ours(out / name)]
