"""One run of `replay`: each recording in turn, into one search."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.terrain import terrain_of
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.description import read_description
from drone_autonomy.ground.search.record import Search, is_search
from drone_autonomy.ground.search_map.segments import Segment
from drone_autonomy.io.opening import ReadOptions
from drone_autonomy.io.recording import Dropped, Item
from drone_autonomy.io.sources import Source
from drone_autonomy.reports import destination
from drone_autonomy.reports.answers import ScriptedAnswer
from drone_autonomy.reports.interruption import Interruption
from drone_autonomy.reports.logs import Logs, trim_logs
from drone_autonomy.reports.planning import Job
from drone_autonomy.reports.playback import Playback, UnreadableError, open_playback
from drone_autonomy.reports.recorder import SortieRecorder
from drone_autonomy.reports.sorties import ReplayedSortie, Sorties, alert_prefix, bag_files
from drone_autonomy.reports.step import Step, printable


@dataclass(frozen=True)
class ReplayRequest:
    """What the user asked for, checked."""

    out: Path
    inputs: list[str]
    jobs: Sequence[Job]
    settings: Settings
    choices: ReadOptions
    answers: Sequence[ScriptedAnswer] | None
    segments: Sequence[Segment] | None
    warnings: list[str]
    overwrite: bool
    repeats: int
    is_partly_done: bool
    """The search holds some of these inputs, so it is no error if the rest cannot be read."""


class ReplaySession:
    """Opens the search at the first frame, so that bad input changes nothing. `files` closes it."""

    def __init__(
        self,
        request: ReplayRequest,
        files: ExitStack,
        progress: Callable[[int, int | None], object],
        announce: Callable[[str], object],
    ) -> None:
        self._request, self._files = request, files
        self._progress, self._announce = progress, announce
        self._description = read_description(request.settings.fleet.description)
        self._waiting = list(request.answers or ())
        self._search: Search | None = None
        self._interruption: Interruption | None = None
        if request.out.is_dir():
            destination.lock(request.out, files)
        self._is_locked = request.out.is_dir()

    def run(self) -> Search:
        request, failures = self._request, list[tuple[Job, UnreadableError]]()
        for number, job in enumerate(request.jobs, 1):
            if self._interruption and self._interruption.happened:
                break
            self._announce(f"{printable(job.name)} ({number} of {len(request.jobs)})")
            try:
                self._replay(job)
            except UnreadableError as error:
                failures.append((job, error))
        if failures and self._search is None and not request.is_partly_done:
            raise InputError("; ".join(str(error) for _, error in failures[:3]))
        search = self._search or self._open(request.settings)
        sorties = Sorties(search)
        for job, failure in failures:
            sorties.fail(job.fingerprints, printable(f"not searched: {failure}"))
        own = {mark for job in request.jobs for mark in job.fingerprints}
        unfinished = own & sorties.pending().keys()
        notes = [*request.warnings]
        if self._waiting and not unfinished:
            notes.append(f"{len(self._waiting)} of the answers found no alert before the end")
        if unused := self._description.unused:
            notes.append(f"these words of fleet.description were not used: {', '.join(unused)}")
        sorties.warn_of(request.inputs, notes)
        sorties.latest_run = {"interrupted": bool(unfinished), "repeated_files": request.repeats}
        return search

    def _open(self, settings: Settings) -> Search:
        request = self._request
        self._interruption = self._files.enter_context(Interruption())
        if not self._is_locked:
            destination.lock(request.out, self._files)
        if request.overwrite:
            destination.clear(request.out)
        search = self._search = self._files.enter_context(Search(request.out, settings))
        search.files.claim([destination.FRAMES, destination.EVENTS])
        if request.segments:
            search.set_segments(request.segments)
        if terrain := terrain_of(request.settings.geo):
            search.set_terrain(terrain)
        if takeoff := request.settings.geo.takeoff_position:
            search.add_launch_point(takeoff)
        sorties = Sorties(search)
        names = {mark: printable(job.name) for job in request.jobs for mark in job.fingerprints}
        sorties.begin_run(request.inputs, names, request.warnings)
        if crashed := [sortie for sortie in sorties.all() if not sortie.ended]:
            trim_logs(request.out, sorties.all())
            for sortie in crashed:
                sortie.ended = True
                sorties.save(sortie)
        return search

    def _replay(self, job: Job) -> None:
        request = self._request
        number, offset = self._place_of(job)
        within = [_within(answer, offset, alert_prefix(number)) for answer in self._waiting]
        as_given = dict(zip(within, self._waiting, strict=True))
        answers = None if request.answers is None else within
        with open_playback(job.source, request.settings, request.choices, answers) as playback:
            search = self._search or self._open(playback.player.settings)
            self._record(search, self._begin(search, job, playback, number), job, playback, offset)
            self._waiting = [as_given.get(each, each) for each in playback.player.unused_answers]

    def _place_of(self, job: Job) -> tuple[int, int]:
        """Give a job's sortie number and sighting offset. A second try keeps the first's number."""
        earlier, out = list[ReplayedSortie](), self._request.out
        if self._search:
            earlier = Sorties(self._search).all()
        elif is_search(out) and not self._request.overwrite:
            with Search(out) as search:
                earlier = Sorties(search).all()
        tried = next((each for each in earlier if each.starts_again in job.fingerprints), None)
        others = [each.totals.last_sighting for each in earlier if each is not tried]
        return tried.number if tried else len(earlier) + 1, max(others, default=0)

    def _begin(self, search: Search, job: Job, playback: Playback, number: int) -> ReplayedSortie:
        sorties, source, kind = Sorties(search), job.source, playback.recording.kind
        for first_try in sorties.all()[number - 1 : number]:
            sorties.forget(first_try)
            trim_logs(search.folder, sorties.all())
        bags = (f"{destination.BAG}_{n}" if n > 1 else destination.BAG for n in count(number))
        sortie = ReplayedSortie(
            number=number,
            source=printable(source.path.resolve() if isinstance(source, Source) else source),
            kind=kind,
            bag=next(name for name in bags if not os.path.lexists(search.folder / name)),
            starts_again="" if kind == "photos" else "".join(job.fingerprints),
        )
        sortie.facts = playback.player.facts() | {
            "same_decisions_as_flight": None,
            "sources": playback.recording.sources,
            "description": self._description.text,
            "decision_settings": playback.player.settings.decision.model_dump(mode="json"),
        }
        search.files.claim(bag_files(sortie.bag))
        sorties.save(sortie)
        search.log.add("", f"Sortie {number}: {sortie.name}")
        return sortie

    def _record(
        self, search: Search, sortie: ReplayedSortie, job: Job, playback: Playback, offset: int
    ) -> None:
        assert self._interruption
        recording, player, done = playback.recording, playback.player, count(1)
        photos = job.source.photos if isinstance(job.source, Source) else ()
        marks = dict(zip((photo.name for photo in photos), job.fingerprints, strict=False))
        marks = marks if sortie.kind == "photos" else {}

        def note(item: Item) -> None:
            self._progress(next(done), recording.length)
            if isinstance(item, Dropped) and item.file in marks:
                warning = printable(f"1 not searched: {item.file}: {item.reason}")
                Sorties(search).fail([marks.pop(item.file)], warning, again=True)
            elif isinstance(item, Dropped):
                recorder.drop(item)

        def record(steps: Iterable[Step]) -> None:
            for step in steps:
                if step.shot and step.shot.file in marks:
                    sortie.fingerprints.append(marks.pop(step.shot.file))
                recorder.add(step.renumbered(offset, alert_prefix(sortie.number)))

        with ExitStack() as files:
            index = sum(each.totals.frames for each in Sorties(search).all())
            logs = Logs(search.folder, sortie, index, files)
            recorder = SortieRecorder(search, sortie, logs, player.settings, self._description)
            try:
                record(self._interruption.cut_short(playback.steps(note)))
            except UnreadableError:
                recorder.end()
                raise
            sortie.warnings = [printable(warning) for warning in recording.warnings]
            if sortie.kind == "stream":  # a signal is how it ends
                record(player.finish())
            if playback.is_finished or sortie.kind == "stream":
                sortie.fingerprints += filter(None, [sortie.starts_again, *marks.values()])
                sortie.starts_again = ""
                sortie.warnings += player.warnings()
                sortie.facts |= player.facts()
            recorder.end()


def _within(answer: ScriptedAnswer, offset: int, prefix: str) -> ScriptedAnswer:
    """Give an answer with the ids that a recording has before it is renumbered."""
    alert, sighting = answer.alert, answer.sighting
    if alert and prefix:
        alert = alert.removeprefix(prefix) if alert.startswith(prefix) else f"not {alert}"
    sighting = None if sighting is None else sighting - offset
    return answer.model_copy(update={"alert": alert, "sighting": sighting})
