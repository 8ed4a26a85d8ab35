"""A recording in; a folder of results out."""

import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

from drone_autonomy.core.settings import Settings
from drone_autonomy.ground.exports import write_exports
from drone_autonomy.io.opening import ReadOptions
from drone_autonomy.io.recording import Dropped, Item
from drone_autonomy.reports.destination import REPORT, SUMMARY, check_destination, make_room
from drone_autonomy.reports.digest import Digest
from drone_autonomy.reports.flight_report import render_report
from drone_autonomy.reports.interruption import Interruption
from drone_autonomy.reports.logs import Logs
from drone_autonomy.reports.playback import open_playback
from drone_autonomy.reports.summary import summarise


def replay(
    source: str | Path,
    out: str | Path,
    settings: Settings | None = None,
    *,
    fps: float | None = None,
    topic: str | None = None,
    remap: Mapping[str, str] | None = None,
    answers: str | Path | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int | None], object] = lambda _done, _total: None,
) -> dict[str, Any]:
    """Replay a bag, a video or photos into `out`, and give what `summary.json` holds.

    Nothing in `out` changes until the recording has given a frame. Ctrl-C or SIGTERM after that
    ends the replay early, with all its files written and `complete` false.
    """
    source, out, settings = Path(source), Path(out), settings or Settings()
    answers = Path(answers) if answers else None
    check_destination(source, out, overwrite=overwrite)
    choices = ReadOptions(fps, topic, remap or {})
    with ExitStack() as files:
        playback = files.enter_context(open_playback(source, settings, choices, answers))
        recording, player = playback.recording, playback.player
        interruption = files.enter_context(Interruption())
        make_room(out)
        digest = Digest(player.settings.geo, settings.fleet.description)
        logs, done = Logs(out, files), count(1)

        def note(item: Item) -> None:
            progress(next(done), recording.length)
            if isinstance(item, Dropped):
                digest.drop(item)

        for step in interruption.cut_short(playback.steps(note)):
            logs.add(step)
            digest.add(step)
        summary = summarise(source, recording, player, digest, complete=not interruption.happened)
        return _conclude(out, summary, digest, player.settings)


def pass_on_interruption(summary: Mapping[str, Any]) -> None:
    """Stop the caller too, if a signal stopped the replay."""
    if not summary["complete"]:
        raise KeyboardInterrupt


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
