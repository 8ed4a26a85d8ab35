"""Finds, gaps and times, in the words that every export and page uses."""

import math
from datetime import datetime
from pathlib import PurePath

from drone_autonomy.ground.exports.coordinates import (
    degrees_text,
    mgrs_text,
    radius_m,
    time_text,
)
from drone_autonomy.ground.search.finds import Find, FindView
from drone_autonomy.ground.search_map.survey import Gap, ProbabilityBand


def band_name(band: ProbabilityBand) -> str:
    return f"{100 * band.low:.0f} to {band.high:.0%}"


def causes_text(gap: Gap) -> str:
    if len(gap.causes) < 2:
        return gap.cause
    return ", ".join(f"{cause} ({share:.0%})" for cause, share in gap.causes)


def percent(share: float) -> str:
    """Round down, so that ground is never said to be all searched when it is not."""
    return f"{math.floor(round(100 * share, 6))}%"


def source_name(view: FindView) -> str:
    """Give a drone's name, or a file's with its folder: cards reuse names across folders."""
    path = PurePath((view.pictures and view.pictures[0].file) or view.source)
    name = "/".join(path.parts[1:][-2:]) if path.is_absolute() else view.source
    return f"{name} ({view.camera})" if view.camera else name


def clock(elapsed_s: float, digits: int = 1) -> str:
    """Write a time from the start as a video player does."""
    minutes, seconds = divmod(round(elapsed_s, digits), 60)
    hours, minutes = divmod(int(minutes), 60)
    padded = f"{seconds:0{3 + digits if digits else 2}.{digits}f}"
    return f"{hours}:{minutes:02}:{padded}" if hours else f"{minutes}:{padded}"


def when(view: FindView, stamp_s: float) -> str:
    """Give the date and time of day, or else the time into the recording. A photo may have none."""
    if time := view.time_of(stamp_s):
        return time_text(time)
    return "" if view.is_photo else f"{clock(stamp_s)} into the recording"


def placed_at(find: Find) -> datetime | None:
    """Give the date and time at which a find was at its place."""
    return find.placed.time_of(find.placed.placed_s) if find.placed else None


def describe(find: Find) -> str:
    """Say in a few sentences what a ground team needs to know."""
    said = [f"{find.status.value.capitalize()}, best score {find.score:.2f}."]
    if (view := find.placed) and (place := view.place):
        at = when(view, view.placed_s)
        said.append(
            f"Within {radius_m(place.error_m)} m of {degrees_text(place.position)} "
            f"({mgrs_text(place.position)}){f' at {at}' if at else ''}."
        )
        said += filter(None, [drift_text(find)])
    said.append(f"Seen in {', '.join(dict.fromkeys(map(source_name, find.views[:5])))}.")
    if find.review and find.review.note:
        said.append(f"Note: {find.review.note}")
    return " ".join(said)


def drift_text(find: Find) -> str:
    east, north = (find.place.drift_east_mps, find.place.drift_north_mps) if find.place else (0, 0)
    if math.hypot(east, north) < 0.05:
        return ""
    towards_deg = round(math.degrees(math.atan2(east, north))) % 360
    return f"Moving at {math.hypot(east, north):.1f} m/s towards {towards_deg:03}°."
