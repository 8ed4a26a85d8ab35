"""Recordings in; a search out."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.geo import position_of
from drone_autonomy.ground.search.area import read_area
from drone_autonomy.ground.search.record import Search, is_search
from drone_autonomy.io.opening import ReadOptions, check_options
from drone_autonomy.io.sources import Source, find_sources
from drone_autonomy.io.streams.address import Stream, is_stream
from drone_autonomy.reports import destination
from drone_autonomy.reports.answers import ScriptedAnswer, read_answers
from drone_autonomy.reports.handover import publish
from drone_autonomy.reports.planning import plan_jobs
from drone_autonomy.reports.session import ReplayRequest, ReplaySession
from drone_autonomy.reports.sorties import Sorties
from drone_autonomy.reports.step import printable


def replay(
    source: str | Path | Sequence[str | Path],
    out: str | Path,
    settings: Settings | None = None,
    *,
    fps: float | None = None,
    topic: str | None = None,
    remap: Mapping[str, str] | None = None,
    answers: str | Path | None = None,
    area: str | Path | None = None,
    terrain: str | Path | None = None,
    takeoff: str | tuple[float, float] | None = None,
    add: bool = False,
    overwrite: bool = False,
    progress: Callable[[int, int | None], object] = lambda _done, _total: None,
    announce: Callable[[str], object] = lambda _name: None,
) -> dict[str, Any]:
    """Search cards, bags, videos, photos or a stream into `out`. Give what `summary.json` holds.

    Nothing in `out` changes until a recording has given a frame. Ctrl-C or SIGTERM after that ends
    the replay early, with all its files written and `complete` false; the same call resumes it.
    `announce` hears which recording is next, and `progress` how far that one has come.
    """
    given = [source] if isinstance(source, str | Path) else list(source)
    out, settings = Path(out), settings or Settings()
    choices = ReadOptions(fps, topic, remap or {}, lens=settings.camera)
    if add and overwrite:
        raise InputError("--add keeps the search and --overwrite replaces it: give one of them")
    paths = [Path(each) for each in given if not (isinstance(each, str) and is_stream(each))]
    destination.check_sources(paths, out)
    scripted = read_answers(Path(answers)) if answers else None
    found = find_sources(given, [out, *(Path(each) for each in (answers, area, terrain) if each)])
    _check_sources(found.sources, choices, out)
    if scripted and len(found.sources) > 1:
        _check_addressed(scripted, answers)
    search_area = read_area(Path(area)) if area else None
    inputs = [printable(path.resolve()) for path in paths] or [str(found.sources[0])]

    searched, pending, stored_terrain = set[str](), set[str](), None
    if is_search(out) and not overwrite:
        with Search(out) as search:
            searched, pending = Sorties(search).searched(), set(Sorties(search).pending())
            stored_terrain = search.terrain_path
    jobs, repeats = plan_jobs(found.sources, choices, searched)
    resumes = any(mark in pending for job in jobs for mark in job.fingerprints)
    _check_use(out, joins=add or resumes, overwrite=overwrite, is_live=not paths)

    with ExitStack() as files:
        terrain = terrain or settings.geo.terrain
        grid = _prepared(Path(terrain).expanduser(), files) if terrain else stored_terrain
        request = ReplayRequest(
            out=out,
            inputs=inputs,
            jobs=jobs,
            settings=_placed(settings, grid, takeoff),
            choices=choices,
            answers=scripted,
            segments=search_area.segments if search_area else None,
            warnings=[
                *map(printable, found.unsearched),
                *(search_area.warnings if search_area else ()),
            ],
            overwrite=overwrite,
            repeats=repeats,
            is_partly_done=bool(searched and repeats) or resumes,
        )
        return publish(ReplaySession(request, files, progress, announce).run())


def pass_on_interruption(summary: Mapping[str, Any]) -> None:
    """Stop the caller too, if a signal stopped the replay."""
    if summary["interrupted"]:
        raise KeyboardInterrupt


def _check_sources(sources: Sequence[Source | Stream], choices: ReadOptions, out: Path) -> None:
    stored = [source for source in sources if isinstance(source, Source)]
    if len(sources) > 1 and len(stored) < len(sources):
        raise InputError("a stream never ends, so it must be the only input")
    if len(stored) == 1:
        check_options(stored[0], choices)
    destination.check_sources((source.path for source in stored if source.kind == "bag"), out)


def _check_use(out: Path, *, joins: bool, overwrite: bool, is_live: bool) -> None:
    """Nothing is added to an earlier search, or taken from it, unless the user means that."""
    if overwrite:
        if destination.is_open_elsewhere(out):
            raise InputError(f"the search in {out} is open in a console or a replay: close that")
    elif destination.has_results(out):
        joins = joins or (is_live and destination.is_open_elsewhere(out))
        if not (joins and is_search(out)):
            raise InputError(destination.earlier_results(out))


def _check_addressed(answers: Sequence[ScriptedAnswer], path: object) -> None:
    for number, answer in enumerate(answers, 1):
        if answer.sighting is None and answer.alert is None:
            raise InputError(
                f"{path}, answer {number}: with several recordings, name its sighting or alert"
            )


def _prepared(terrain: Path, files: ExitStack) -> Path:
    from drone_autonomy.ground.terrain import prepare_terrain  # GDAL is slow to import

    grid = Path(files.enter_context(tempfile.TemporaryDirectory()), "terrain.npz")
    prepare_terrain(terrain).save(grid)
    return grid


def _placed(
    settings: Settings, grid: Path | None, takeoff: str | tuple[float, float] | None
) -> Settings:
    """Name the terrain even if there is none: a flight's own is a path on the aircraft."""
    changes = {"terrain": str(grid or "")}
    if takeoff:
        changes["takeoff"] = takeoff if isinstance(takeoff, str) else ",".join(map(str, takeoff))
        try:
            position_of(changes["takeoff"])
        except ValueError as error:
            raise InputError(f"--takeoff {error}") from None
    return settings.model_copy(update={"geo": settings.geo.model_copy(update=changes)})
