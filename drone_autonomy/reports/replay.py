"""A recording in; a folder of results out."""

import json
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from drone_autonomy.errors import InputError
from drone_autonomy.messages.records import DecisionInput, DecisionStart
from drone_autonomy.recordings.answers import ScriptedAnswer, read_answers
from drone_autonomy.recordings.opening import Choices, open_recording
from drone_autonomy.recordings.recording import Dropped, Item, Recording, Shot
from drone_autonomy.reports.destination import REPORT, SUMMARY, check_destination, make_room
from drone_autonomy.reports.digest import Digest
from drone_autonomy.reports.flight_report import render_report
from drone_autonomy.reports.logs import Logs
from drone_autonomy.reports.maps import write_exports
from drone_autonomy.reports.players import CameraPlayer, FlightPlayer, Player
from drone_autonomy.reports.step import Step
from drone_autonomy.reports.summary import summarise
from drone_autonomy.settings import Settings


def replay(
    source: Path,
    out: Path,
    settings: Settings | None = None,
    *,
    fps: float | None = None,
    topic: str | None = None,
    remap: Mapping[str, str] | None = None,
    answers: Path | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int | None], object] = lambda _done, _total: None,
) -> dict[str, Any]:
    """Replay a bag, a video or photos into `out`, and give what `summary.json` holds.

    Nothing in `out` changes until the recording has given a frame. Ctrl-C or SIGTERM after that
    ends the replay early, with all its files written and `complete` false.
    """
    settings = settings or Settings()
    check_destination(source, out, overwrite=overwrite)
    scripted = read_answers(answers) if answers else None
    with ExitStack() as files:
        choices = Choices(fps, topic, remap or {})
        recording = files.enter_context(open_recording(source, settings.geo, choices))
        opening = _up_to_the_first_frame(source, recording)
        player = _player(recording, opening[-1], _suited(settings, recording, fps), scripted)
        stop = files.enter_context(_stop_request())
        make_room(out)
        digest = Digest(player.settings.geo)
        logs = Logs(out, files)

        def keep(steps: Iterable[Step]) -> None:
            for step in steps:
                logs.add(step)
                digest.add(step)
                if stop.is_set():
                    return

        for done, item in enumerate(chain(opening, recording.items), start=1):
            if isinstance(item, Dropped):
                digest.drop(item)
            keep(player.play(item))
            progress(done, recording.length)
            if stop.is_set():
                break
        else:
            keep(player.finish())
        summary = summarise(source, recording, player, digest, complete=not stop.is_set())
        return _conclude(out, summary, digest, player.settings)


def steps_of(
    source: Path, settings: Settings, choices: Choices, answers: Path | None
) -> Iterator[Step]:
    """Run a recording through the rules as `replay` does, and write nothing."""
    scripted = read_answers(answers) if answers else None
    with open_recording(source, settings.geo, choices) as recording:
        opening = _up_to_the_first_frame(source, recording)
        suited = _suited(settings, recording, choices.fps)
        player = _player(recording, opening[-1], suited, scripted)
        for item in chain(opening, recording.items):
            yield from player.play(item)
        yield from player.finish()


def _conclude(
    out: Path, summary: dict[str, Any], digest: Digest, settings: Settings
) -> dict[str, Any]:
    survey = digest.search_map.survey()
    summary |= {
        "searched_m2": round(survey.searched_m2),
        "gaps": len(survey.gaps),
        "exports": write_exports(out, survey, digest.alerts) if survey.origin else [],
    }
    (out / SUMMARY).write_text(json.dumps(summary, indent=2) + "\n", "utf-8")
    report = render_report(digest, survey, summary, settings.decision)
    (out / REPORT).write_text(report, "utf-8", "replace")
    return summary


def _up_to_the_first_frame(source: Path, recording: Recording) -> list[Item]:
    opening: list[Item] = []
    for item in recording.items:
        opening.append(item)
        if isinstance(item, Shot | DecisionStart):
            return opening
        if recording.kind == "flight recording" and isinstance(item, DecisionInput):
            raise InputError(f"{source} has lost its start, with the flight's settings and rules")
    causes = [item.reason for item in opening if isinstance(item, Dropped)][:1]
    camera = f" on {recording.sources['image']}" if "image" in recording.sources else ""
    why = "; ".join(causes + recording.warnings) or "it is empty"
    raise InputError(f"{source} has no usable frame{camera}: {why}")


def _player(
    recording: Recording, first: Item, settings: Settings, answers: Sequence[ScriptedAnswer] | None
) -> Player:
    if isinstance(first, DecisionStart):
        return FlightPlayer(first, settings, answers)
    return CameraPlayer(settings, answers, stills=recording.kind == "photos")


def _suited(settings: Settings, recording: Recording, fps: float | None) -> Settings:
    """Change the defaults that suit only a live camera and a live operator."""
    decision, changes = settings.decision, dict[str, float]()
    if fps:  # the time between frames is as the user means it to be
        changes["stale_after_s"] = max(decision.stale_after_s, 1.5 / fps)
    elif recording.kind == "photos":  # an alert that is held back would get no second chance
        changes["alerts_per_minute"] = settings.detector.max_detections
    changes = {key: changes[key] for key in changes.keys() - decision.model_fields_set}
    return settings.model_copy(update={"decision": decision.model_copy(update=changes)})


@contextmanager
def _stop_request() -> Iterator[threading.Event]:
    """Turn a signal into a request, so that it cannot land in the middle of a write."""
    stop = threading.Event()
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                before = signal.signal(number, lambda *_: stop.set())
                restore.callback(signal.signal, number, before)
        yield stop
