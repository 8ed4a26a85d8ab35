"""What every view and export shows, in the same words and colours."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timezone
from xml.etree.ElementTree import Element, SubElement

from drone_autonomy.core.types.decisions import Alert, Priority, Verdict
from drone_autonomy.core.types.geometry import Place
from drone_autonomy.ground.search_map.survey import Polygon, ProbabilityBand, Survey

BAND_COLOURS = ("#e4572e", "#f3a65a", "#f2e394", "#7fbfb0", "#1f7a8c")
GAP_COLOUR = "#b3001b"
STATUS_COLOURS = {
    "confirmed": "#00a63e",
    "urgent": "#e6007e",
    "possible": "#7b4fff",
    "rejected": "#808080",
}
UNIX_TIMES_S = (1e9, 1e10)
"""Stamps outside these count from the start of a video or a simulation."""


@dataclass(frozen=True)
class Marker:
    """A sighting that has a place."""

    id: str
    title: str
    description: str
    status: str
    place: Place
    properties: dict[str, object]

    @property
    def colour(self) -> str:
        return STATUS_COLOURS[self.status]


@dataclass(frozen=True)
class Area:
    """A band of the map, or a gap."""

    title: str
    colour: str
    opacity: float
    polygons: list[Polygon]
    properties: dict[str, object]


def markers(alerts: Iterable[Alert]) -> Iterator[Marker]:
    for alert in alerts:
        if alert.sighting is None or (place := alert.place) is None:
            continue
        unanswered = "urgent" if alert.priority is Priority.HIGH else "possible"
        answered = {Verdict.CONFIRM: "confirmed", Verdict.REJECT: "rejected", None: unanswered}
        status = answered.get(alert.verdict, unanswered)
        drift_mps = round(place.drift_east_mps, 2), round(place.drift_north_mps, 2)
        drift = " Drifting {} m/s east, {} m/s north.".format(*drift_mps) if any(drift_mps) else ""
        when = date_of(alert.updated_s) or f"{alert.updated_s:.1f} s"
        yield Marker(
            alert.id,
            f"Sighting {alert.id} ({status})",
            f"Score {alert.score:.2f}, within {place.error_m:.0f} m, at {when}."
            f"{drift} {alert.rule}: {alert.reason}",
            status,
            place,
            {
                "kind": "sighting",
                "alert": alert.id,
                "status": status,
                "score": round(alert.score, 3),
                "posture": alert.posture.value,
                "error_m": round(place.error_m, 1),
                "drift_east_mps": drift_mps[0],
                "drift_north_mps": drift_mps[1],
                "stamp_s": alert.updated_s,
            },
        )


def areas(survey: Survey) -> Iterator[Area]:
    for band, colour in zip(survey.bands, BAND_COLOURS, strict=False):
        if band.polygons:
            title = f"Chance of finding a person: {band_name(band)}"
            facts = {"kind": "band", "low": band.low, "high": band.high, "area_m2": band.area_m2}
            yield Area(title, colour, 0.55, band.polygons, dict(facts))
    for number, gap in enumerate(survey.gaps, 1):
        advice = "fly again" if gap.lanes else "search on foot"
        title = f"Gap {number}, {advice}: {gap.cause}, {gap.area_m2:,.0f} m²"
        facts = {"kind": "gap", "cause": gap.cause, "advice": advice, "area_m2": gap.area_m2}
        yield Area(title, GAP_COLOUR, 0.0, [gap.polygon], dict(facts))


def band_name(band: ProbabilityBand) -> str:
    return f"{100 * band.low:.0f} to {band.high:.0%}"


def child(parent: Element, tag: str, text: str = "", /, **attributes: object) -> Element:
    """Add an XML element. ElementTree escapes markup, but would let control characters through."""
    clean = {key.replace("_", "-"): _printable(str(value)) for key, value in attributes.items()}
    element = SubElement(parent, tag, clean)
    element.text = _printable(text)
    return element


def _printable(text: str) -> str:
    return re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def date_of(stamp_s: float) -> str:
    """Give a stamp's date and time, or nothing if its clock does not tell them."""
    if UNIX_TIMES_S[0] < stamp_s < UNIX_TIMES_S[1]:
        return f"{datetime.fromtimestamp(stamp_s, timezone.utc):%Y-%m-%d %H:%M:%S} UTC"
    return ""
