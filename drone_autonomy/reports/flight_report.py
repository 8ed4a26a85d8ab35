"""`report.html`: one file that opens offline, and stays small however long the flight."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment

from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Alert, Priority, Verdict
from drone_autonomy.ground.exports import EXPORTS
from drone_autonomy.ground.exports.features import date_of
from drone_autonomy.ground.exports.svg import to_svg
from drone_autonomy.ground.search_map.survey import Survey
from drone_autonomy.reports.chart import Chart, clock, words
from drone_autonomy.reports.digest import AlertHistory, BlindStretch, Digest
from drone_autonomy.reports.pages import templates_of

MOST_CARDS = 60
MOST_ROWS = 400
MOST_BLIND_STRETCHES = 50
_PRIORITIES = {Priority.HIGH: "high priority", Priority.LOW: "low priority"}
_VERDICTS = {
    Verdict.CONFIRM: "confirmed",
    Verdict.REJECT: "rejected",
    Verdict.MORE_IMAGERY: "asked for more imagery",
    Verdict.RELEASE: "released the track",
}


def render_report(
    digest: Digest, survey: Survey, summary: Mapping[str, Any], limits: DecisionSettings
) -> str:
    cases = sorted(digest.cases.values(), key=_importance)
    sightings = [case for case in cases if case.alert.sighting is not None]
    notices = [case for case in cases if case.alert.sighting is None]
    verdicts = [case.alert.verdict for case in sightings]
    stills = summary["kind"] == "photos"
    by_frames = stills or not digest.elapsed_s
    return (
        _environment()
        .get_template("report.html.j2")
        .render(
            name=Path(summary["input"]).name,
            started=date_of(digest.start_s or 0),
            summary=summary,
            digest=digest,
            stills=stills,
            sightings=sightings,
            notices=notices,
            confirmed=verdicts.count(Verdict.CONFIRM),
            rejected=verdicts.count(Verdict.REJECT),
            trusted_share=digest.trusted_frames / max(digest.frames, 1)
            if by_frames
            else 1 - digest.lost_s / digest.elapsed_s,
            blind=_longest(digest.blind),
            chart=Chart(
                digest, sightings[:MOST_ROWS] + notices[:MOST_CARDS], limits, stills=stills
            ),
            survey=survey,
            search_map=to_svg(survey, digest.alerts) if survey.origin else "",
            exports={name: EXPORTS[name].title for name in summary["exports"]},
            most_cards=MOST_CARDS,
            most_rows=MOST_ROWS,
        )
    )


def _environment() -> Environment:
    environment = templates_of(__package__)
    environment.filters.update(
        clock=clock,
        words=words,
        moment=lambda moment: moment.file or clock(moment.elapsed_s),
        priority=lambda priority: _PRIORITIES.get(priority, "notice"),
        verdict=_verdict,
        jpeg=lambda data: f"data:image/jpeg;base64,{base64.b64encode(data).decode()}",
    )
    return environment


def _importance(case: AlertHistory) -> tuple[bool, bool, int, float]:
    """Put the confirmed first and the rejected last, and the rest by match, then best score."""
    verdict = case.alert.verdict
    return (
        verdict is not Verdict.CONFIRM,
        verdict is Verdict.REJECT,
        -case.match.strength,
        -case.best_score,
    )


def _verdict(alert: Alert) -> str:
    said = _VERDICTS[alert.verdict] if alert.verdict else "no answer"
    return f"{said}; tracked provisionally" if alert.provisional else said


def _longest(stretches: list[BlindStretch]) -> list[BlindStretch]:
    longest = sorted(stretches, key=lambda each: each.first.elapsed_s - each.last.elapsed_s)
    return sorted(longest[:MOST_BLIND_STRETCHES], key=lambda each: each.first.elapsed_s)
