"""The camera's picture with what the drone makes of it."""

import cv2

from drone_autonomy.core.tracking.pictures import shrunk
from drone_autonomy.core.tracking.sightings import IDS_A_RUN
from drone_autonomy.core.types.decisions import State
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.observations import Observation, Sighting
from drone_autonomy.core.types.reliability import Level

Colour = tuple[int, int, int]

GREEN, AMBER, RED, WHITE = (80, 220, 60), (0, 190, 255), (50, 50, 255), (255, 255, 255)
TRUST = {
    Level.CONFIDENT: ("vision trusted", GREEN),
    Level.UNCERTAIN: ("caution", AMBER),
    Level.NO_CONFIDENCE: ("LOSS OF RELIABILITY", RED),
}
MOST_BOXES = 100
MOST_LABELS = 12
LABEL_FROM_SCORE = 0.25


def draw_overlay(
    image: Image, observation: Observation, state: State | None = None, width: int = 960
) -> Image:
    """Return a new picture, at most `width` wide: low uncertainty is green and high is red."""
    zoom = min(width / image.shape[1], 1.0)
    canvas = shrunk(image, (round(image.shape[1] * zoom), max(round(image.shape[0] * zoom), 1)))
    line_px = max(canvas.shape[1] // 44, 14)
    target = state.target if state else None
    shown = [
        each
        for each in observation.sightings
        if each.last_seen_s == observation.stamp_s or each.id == target
    ]
    for rank, sighting in enumerate(shown[:MOST_BOXES]):
        is_target = sighting.id == target
        labelled = is_target or (rank < MOST_LABELS and sighting.score >= LABEL_FROM_SCORE)
        label = _label(sighting, observation.stamp_s) if labelled else ""
        _draw_sighting(canvas, sighting, zoom, label, line_px, 2 if is_target else 1)
    _draw_banner(canvas, observation, state, line_px)
    return canvas


def uncertainty_colour(uncertainty: float) -> Colour:
    """Run from green through amber to red."""
    low, high = (GREEN, AMBER) if uncertainty < 0.5 else (AMBER, RED)
    share = 2 * uncertainty - (uncertainty >= 0.5)
    blue, green, red = (round(a + (b - a) * share) for a, b in zip(low, high, strict=True))
    return blue, green, red


def _label(sighting: Sighting, stamp_s: float) -> str:
    """Give only the end of a live sighting's id, since the whole would hide the ground."""
    unseen_s = stamp_s - sighting.last_seen_s
    return f"#{sighting.id % IDS_A_RUN} " + (
        f"lost {unseen_s:.0f} s" if unseen_s >= 1 else f"{sighting.score:.2f}"
    )


def _draw_sighting(
    canvas: Image, sighting: Sighting, zoom: float, label: str, line_px: int, thickness: int
) -> None:
    # The margin keeps the frame off a person who is a few pixels across.
    left, top, width, height = (round(min(max(part * zoom, -1e4), 1e4)) for part in sighting.box)
    corners = (left - 4, top - 4), (left + width + 4, top + height + 4)
    colour = uncertainty_colour(sighting.uncertainty)
    cv2.rectangle(canvas, *corners, colour, thickness)
    if label:
        _write(canvas, label, (left - 4, top - 6 - line_px), line_px, colour)


def _draw_banner(
    canvas: Image, observation: Observation, state: State | None, line_px: int
) -> None:
    reliability = observation.reliability
    lost = reliability.loss_of_reliability or bool(state and state.loss_of_reliability)
    trust, colour = TRUST[Level.NO_CONFIDENCE if lost else reliability.level]
    left = 0
    if state:
        mode = state.mode.value.replace("_", " ").upper()
        notes = ", ".join(filter(None, [state.rule, "provisional" if state.provisional else ""]))
        left = _write(canvas, f"{mode} ({notes})" if notes else mode, (0, 0), line_px, WHITE)
    _write(canvas, trust, (left, 0), line_px, colour)
    reasons = reliability.reasons or (state.reasons if state else ())
    if reasons:
        _write(canvas, reasons[0], (0, line_px), line_px, colour)
    figures = (
        f"uncertainty {reliability.uncertainty:.2f}   coverage {reliability.coverage:.2f}   "
        f"expected recall {reliability.expected_recall:.2f}"
    )
    _write(canvas, figures, (0, canvas.shape[0] - line_px), line_px, colour)


def _write(canvas: Image, text: str, corner: tuple[int, int], line_px: int, colour: Colour) -> int:
    """Write on a darkened strip, which reads on snow as on water, and return its right edge."""
    font, scale, (left, top) = cv2.FONT_HERSHEY_SIMPLEX, line_px / 42, corner
    right = left + cv2.getTextSize(text, font, scale, 1)[0][0] + 10
    canvas[max(top, 0) : max(top + line_px, 0), max(left, 0) : max(right, 0)] //= 4
    cv2.putText(
        canvas, text, (left + 5, top + line_px * 3 // 4), font, scale, colour, 1, cv2.LINE_AA
    )
    return right
