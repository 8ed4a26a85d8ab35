"""`finds.csv`: a row a find, the best first.

`last_seen` is when the person was at the row's position. `last_in_view` is later if the position
was lost while they were still in view.
"""

import csv
import io
import math
from collections.abc import Sequence
from datetime import datetime

from drone_autonomy.ground.exports.coordinates import mgrs_text, utm_text
from drone_autonomy.ground.exports.wording import placed_at, source_name
from drone_autonomy.ground.search.finds import Find

COLUMNS = (
    *("name", "status", "score", "latitude", "longitude", "error_m", "last_seen", "source"),
    *("moment_s", "last_in_view", "mgrs", "utm", "drift_east_mps", "drift_north_mps", "posture"),
    *(
        "views",
        "awaits_review",
        "all_sources",
        "sightings",
        "matches",
        "operator",
        "note",
        "place_note",
    ),
    *("drone_latitude", "drone_longitude", "bearing_deg"),
)
MOST_SOURCES = 20


def to_csv(finds: Sequence[Find]) -> bytes:
    file = io.StringIO()
    writer = csv.DictWriter(file, COLUMNS)
    writer.writeheader()
    writer.writerows(
        {key: _formula_safe(value) for key, value in _row(find).items()} for find in finds
    )
    text = file.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # or Excel would garble it


def _row(find: Find) -> dict[str, object]:
    best, newest, review = find.best, find.newest, find.review
    moment_s = best.pictures[0].moment_s if best.pictures else None
    row: dict[str, object] = {
        "name": find.name,
        "status": find.status.value,
        "score": round(find.score, 3),
        "last_in_view": _iso(newest.time_of(newest.last_seen_s)),
        "source": source_name(best),
        "moment_s": moment_s and round(moment_s, 2),
        "posture": best.posture.value,
        "views": len(find.views),
        "awaits_review": "yes" if find.awaits_review else "no",
        "all_sources": "; ".join([*dict.fromkeys(map(source_name, find.views))][:MOST_SOURCES]),
        "sightings": " ".join(f"#{view.sighting}" for view in find.views if view.sighting),
        "matches": "; ".join(dict.fromkeys(m for view in find.standing for m in view.matches)),
        "operator": review and review.operator,
        "note": review and review.note,
    }
    if place := find.place:
        return row | {
            "latitude": round(place.position.latitude_deg, 7),
            "longitude": round(place.position.longitude_deg, 7),
            "error_m": math.ceil(round(10 * place.error_m, 3)) / 10,
            "last_seen": _iso(placed_at(find)),
            "place_note": place.caveat,
            "mgrs": mgrs_text(place.position),
            "utm": utm_text(place.position),
            "drift_east_mps": round(place.drift_east_mps, 2),
            "drift_north_mps": round(place.drift_north_mps, 2),
        }
    return row | {
        "last_seen": row["last_in_view"],
        "place_note": newest.no_place_reason,
        "drone_latitude": newest.seen_from and round(newest.seen_from.latitude_deg, 7),
        "drone_longitude": newest.seen_from and round(newest.seen_from.longitude_deg, 7),
        "bearing_deg": newest.bearing_deg and round(newest.bearing_deg),
    }


def _iso(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds") if time else None


def _formula_safe(value: object) -> object:
    """Keep text from being run as a formula, even where a semicolon is taken to start a cell."""
    if not isinstance(value, str):
        return value
    cells = " ".join(value.replace("\0", " ").split()).split(";")
    return ";".join(f"'{c}" if c.lstrip(' "').startswith(tuple("=+-@")) else c for c in cells)
