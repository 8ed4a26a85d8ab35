"""What `summary.json` holds: the whole search, over all its sorties."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from typing import Any

from pydantic_core import to_jsonable_python

from drone_autonomy.core.geo import heights
from drone_autonomy.ground.exports.routes import MOST_ROUTES
from drone_autonomy.ground.search.finds import Find
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.search_map.survey import Survey
from drone_autonomy.reports.logs import FORMAT_VERSION
from drone_autonomy.reports.planning import PHOTO_MARK
from drone_autonomy.reports.sorties import ReplayedSortie, Sorties

_NO_SUBTITLES = (
    "the video has no telemetry (on a DJI, turn on Video Subtitles, and keep the .SRT beside it)"
)
_REMEDIES = {
    heights.NO_TAKEOFF: "give --takeoff",
    heights.BELOW_TAKEOFF: "give --terrain",
    heights.NO_TERRAIN: "give --terrain",
}


def summarise(search: Search, finds: Sequence[Find], exports: Iterable[str]) -> dict[str, Any]:
    replayed, survey, exports = Sorties(search), search.survey(), list(exports)
    sorties, inputs = replayed.all(), replayed.inputs
    totals = [sortie.totals for sortie in sorties]
    names = {view.id: find.name for find in finds for view in find.views}
    alerts = [
        alert | {"find": names.get(alert.pop("view"))}
        for alert in to_jsonable_python(replayed.alerts())
    ]
    unread = [w for key, each in replayed.failures().items() if PHOTO_MARK in key for w in each]
    kinds = {sortie.kind for sortie in sorties}
    mode_s = _summed(each.mode_s for each in totals)
    rules = _summed(each.rules for each in totals)
    verdicts = {sortie.facts.get("same_decisions_as_flight") for sortie in sorties} - {None}
    return {
        "format_version": FORMAT_VERSION,
        "version": version("drone_autonomy"),
        "search": {"id": search.id, "name": search.name},
        "input": next(iter(inputs), ""),
        "inputs": inputs,
        "kind": kinds.pop() if len(kinds) == 1 else "mixed" if kinds else "live",
        "sources": _newest(sorties, "sources") or {},
        "complete": not replayed.pending(),
        **replayed.latest_run,
        "warnings": [*replayed.warnings(), *_warnings(sorties), *_map_warnings(survey, exports)],
        "model": _newest(sorties, "model"),
        "same_decisions_as_flight": all(verdicts) if verdicts else None,
        "start_stamp": totals[0].start_stamp if totals else None,
        "duration_s": round(sum((each.duration_s for each in totals), 0.0), 3),
        "frames": sum(each.frames for each in totals),
        "trusted_frames": sum(each.trusted_frames for each in totals),
        "dropped_frames": sum(each.dropped.total() for each in totals) + len(unread),
        "detections": sum(each.detections for each in totals),
        "sightings": len({alert["sighting"] for alert in alerts} - {None}),
        "finds": len(finds),
        "finds_by_status": dict(Counter(find.status.value for find in finds)),
        "decisions": sum(rules.values()),
        "rules": rules,
        "mode_s": {mode: round(time_s, 3) for mode, time_s in mode_s.items()},
        "loss_of_reliability_s": round(sum((e.loss_of_reliability_s for e in totals), 0.0), 3),
        "description": _newest(sorties, "description") or "",
        "alerts": alerts,
        "decision_settings": _newest(sorties, "decision_settings") or {},
        "sorties": [_sortie(sortie) for sortie in sorties],
        "searched_m2": round(survey.searched_m2),
        "gaps": len(survey.gaps),
        "segments": [
            {
                "name": cover.name,
                "area_m2": round(cover.area_m2),
                "searched_m2": round(cover.searched_m2),
                "probability_of_detection": round(cover.probability, 3),
                "gaps": sum(gap.segment == cover.name for gap in survey.gaps),
            }
            for cover in survey.segments
        ],
        "exports": exports,
    }


def _sortie(sortie: ReplayedSortie) -> dict[str, Any]:
    started = sortie.totals.started
    return {
        "number": sortie.number,
        "input": sortie.source,
        "kind": sortie.kind,
        "started": started and started.isoformat(timespec="seconds"),
        "frames": sortie.totals.frames,
        "bag": sortie.bag,
    }


def _warnings(sorties: Sequence[ReplayedSortie]) -> list[str]:
    """Say once what holds for every sortie, and otherwise name those that it holds for."""
    holders: dict[str, list[str]] = {}
    for sortie in sorties:
        for warning in dict.fromkeys(_sortie_warnings(sortie)):
            holders.setdefault(warning, []).append(sortie.name)
    return [
        warning if len(names) == len(sorties) else f"{', '.join(dict.fromkeys(names))}: {warning}"
        for warning, names in holders.items()
    ]


def _sortie_warnings(sortie: ReplayedSortie) -> Iterator[str]:
    totals = sortie.totals
    yield from (f"{count} not searched: {reason}" for reason, count in totals.dropped.items())
    yield from sortie.warnings
    if unplaced := totals.unplaced.total():
        reasons = (reason for reason, _ in totals.unplaced.most_common(3))
        why = "; ".join(f"{r} ({_REMEDIES[r]})" if r in _REMEDIES else r for r in reasons)
        why = "a stream carries no position" if sortie.kind == "stream" else why
        if sortie.kind == "video" and sortie.facts.get("sources") == {}:
            why = _NO_SUBTITLES
        if unplaced == totals.frames:
            yield f"nothing could be placed, so it gives no position and no map: {why}"
        elif sortie.kind == "photos" or unplaced > totals.frames / 20:
            yield f"{unplaced} of {totals.frames} frames could not be placed on the ground: {why}"
    if totals.off_terrain:
        yield f"the terrain has no heights under {totals.off_terrain} of {totals.frames} frames"


def _map_warnings(survey: Survey, exports: Sequence[str]) -> Iterator[str]:
    if survey.unplaced:
        yield f"looks that the map could not place: {survey.unplaced}"
    if survey.searched_m2 and survey.segments and not any(s.probability for s in survey.segments):
        yield "none of the searched ground lies in a segment: check that --area is this search's"
    if sum(name.endswith(".plan") for name in exports) == MOST_ROUTES:
        yield f"the gaps may need more than these {MOST_ROUTES} flights: add them, and plan again"
    for name in (name for name in exports if name.count(".") > 1 + name.endswith(".zip")):
        stem, _, suffix = name.split(".", 2)
        yield f"{stem}.{suffix} is not this search's and was left alone; the export is {name}"


def _newest(sorties: Sequence[ReplayedSortie], fact: str) -> Any:
    return next((each.facts[fact] for each in reversed(sorties) if each.facts.get(fact)), None)


def _summed(counts: Iterable[Any]) -> dict[str, Any]:
    total: Counter[str] = Counter()
    for each in counts:
        total.update(each)
    return dict(total)
