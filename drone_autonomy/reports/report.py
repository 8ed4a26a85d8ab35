"""`report.html`, the hand-over: one file that opens offline, and is small for any search."""

import base64
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment

from drone_autonomy.core.types.observations import Picture
from drone_autonomy.ground.exports import Export, areas, coordinates, wording
from drone_autonomy.ground.search.finds import Find, FindStatus, FindView, PictureRef
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.search_map.survey import CAVEAT
from drone_autonomy.reports.chart import Chart
from drone_autonomy.reports.map_sheets import map_sheets
from drone_autonomy.reports.pages import templates_of
from drone_autonomy.reports.sorties import Sorties

MOST_CONFIRMED_CARDS, MOST_CARDS, MOST_ROWS = 100, 24, 300
MOST_PICTURES = 6
"""On one card."""
MOST_GAP_ROWS, MOST_CHARTS = 10, 12
MOST_ATTACHED_BYTES = 500_000
"""An export up to this size travels inside the report."""


class DatedPicture(NamedTuple):
    """One picture on a card, with the view that it is from."""

    view: FindView
    shown: PictureRef
    picture: Picture


def report_page(
    search: Search, finds: Sequence[Find], summary: Mapping[str, Any], exports: Mapping[str, Export]
) -> bytes:
    def pictures(find: Find, most: int = MOST_PICTURES) -> list[DatedPicture]:
        """Give the best, then the latest, then one of each other view."""
        wanted = [(find.best, each) for each in find.best.pictures[:1]]
        wanted += [(find.newest, each) for each in find.newest.pictures[-1:]]
        wanted += [(view, view.pictures[0]) for view in find.views if view.pictures]
        distinct = list({(view.id, at.stamp_s): (view, at) for view, at in wanted}.values())[:most]
        stored = ((view, at, search.finds.picture(view.id, at.stamp_s)) for view, at in distinct)
        return [DatedPicture(view, at, picture) for view, at, picture in stored if picture]

    sorties, survey = Sorties(search).all(), search.survey()
    by_status = {status: [f for f in finds if f.status is status] for status in FindStatus}
    settled = (FindStatus.CONFIRMED, FindStatus.REJECTED)
    starts = [sortie.totals.started for sortie in sorties if sortie.totals.started]
    page = (
        _environment()
        .get_template("report.html.j2")
        .render(
            search=search,
            names=[Path(each).name if each.startswith("/") else each for each in summary["inputs"]],
            flown=min(starts, key=datetime.timestamp, default=None),
            made=datetime.now(timezone.utc),
            summary=summary,
            confirmed=by_status[FindStatus.CONFIRMED],
            rejected=by_status[FindStatus.REJECTED],
            awaiting=[find for find in finds if find.status not in settled],
            pictures=pictures,
            survey=survey,
            sheets=map_sheets(survey, finds),
            attached={name: _attached(export) for name, export in exports.items()},
            exports=exports,
            sorties=sorties,
            charts={each.number: Chart(each) for each in sorties[:MOST_CHARTS] if each.diagnostics},
            notices=[alert for alert in summary["alerts"] if alert["sighting"] is None],
            log=search.log.newest(MOST_CARDS),
        )
    )
    return page.encode(errors="replace")


def _attached(export: Export) -> str:
    """Give a link that holds the file itself, or nothing if the file is too large."""
    content = export.make()
    return _data_url(content, export.media_type) if len(content) <= MOST_ATTACHED_BYTES else ""


def _data_url(content: bytes, media_type: str = "image/jpeg") -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _area_text(area_m2: float) -> str:
    return f"{area_m2:,.0f}\xa0m²" if area_m2 < 10_000 else f"{area_m2 / 10_000:,.1f}\xa0ha"


def _environment() -> Environment:
    environment = templates_of(__package__)
    environment.filters.update(
        area=_area_text,
        causes=wording.causes_text,
        clock=wording.clock,
        data_url=_data_url,
        degrees=coordinates.degrees_text,
        drift=wording.drift_text,
        mgrs=coordinates.mgrs_text,
        moment=lambda moment: moment.file or wording.clock(moment.elapsed_s),
        percent=wording.percent,
        radius=coordinates.radius_m,
        source=wording.source_name,
        time=coordinates.time_text,
        unix=lambda at_s: coordinates.time_text(datetime.fromtimestamp(at_s, timezone.utc)),
        utm=coordinates.utm_text,
        when=wording.when,
        words=lambda text: text.replace("_", " "),
    )
    environment.globals.update(
        bands=areas.BAND_COLOURS,
        caveat=CAVEAT,
        colours=areas.STATUS_COLOURS,
        most_cards=MOST_CARDS,
        most_confirmed_cards=MOST_CONFIRMED_CARDS,
        most_gap_rows=MOST_GAP_ROWS,
        most_rows=MOST_ROWS,
    )
    return environment
