"""The two small pictures by which an operator judges a candidate."""

import math
from functools import lru_cache

import cv2
import numpy as np

from drone_autonomy.core.tracking.changes import same_colour
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.core.types.observations import Picture

CROP_SIZE = (160, 160)
CONTEXT_SIZE = (320, 240)
CROP_BYTES = 5_000
CONTEXT_BYTES = 11_000
MARKER_BGR = (0, 255, 255)


def take_picture(image: Image, box: Box, stamp_s: float) -> Picture:
    """Return a close-up with nothing drawn on it, and its surroundings with a marker."""
    crop, context = _scaled(close_up(image, box), CROP_SIZE), _context(image, box)
    return Picture(stamp_s, _jpeg(crop, CROP_BYTES), _jpeg(context, CONTEXT_BYTES))


def mean_colour(image: Image, box: Box) -> tuple[float, ...]:
    """Return the mean colour of the middle of a box, where the background matters least."""
    left, top = max(int(box.left + box.width / 4), 0), max(int(box.top + box.height / 4), 0)
    middle = image[top : top + int(box.height / 2) + 1, left : left + int(box.width / 2) + 1]
    return tuple(cv2.mean(middle)[:3]) if middle.size else (0.0, 0.0, 0.0)


def show_same_colour(one: Picture, other: Picture) -> bool:
    """Compare what two close-ups show. One that cannot be read is like nothing."""
    own, others = _colour_in(one.crop_jpeg), _colour_in(other.crop_jpeg)
    return own is not None and others is not None and same_colour(own, others)


@lru_cache(maxsize=512)
def _colour_in(crop_jpeg: bytes) -> tuple[float, ...] | None:
    """Return the mean colour of what a close-up shows, or None if it cannot be read."""
    crop = cv2.imdecode(np.frombuffer(crop_jpeg, np.uint8), cv2.IMREAD_COLOR) if crop_jpeg else None
    if crop is None:
        return None
    side_px = len(crop)
    return mean_colour(np.asarray(crop), Box(side_px / 3, side_px / 3, side_px / 3, side_px / 3))


def shrunk(image: Image, size: tuple[int, int]) -> Image:
    """Return a smaller copy. Two cheap steps alias little, at a tenth of the cost of averaging."""
    width, height = size
    if image.shape[1] <= 2 * width:
        return np.asarray(cv2.resize(image, size), np.uint8)
    doubled = cv2.resize(image, (2 * width, 2 * height))
    return np.asarray(cv2.resize(doubled, size, interpolation=cv2.INTER_AREA), np.uint8)


def close_up(image: Image, box: Box) -> Image:
    """Cut out a square with the box in its middle. Beyond the frame is plain colour."""
    span_px = max(2.2 * box.width, 2.2 * box.height, 48)
    rows, columns = image.shape[:2]
    half = math.ceil(min(span_px, max(rows, columns)) / 2)
    x, y = np.clip(box.centre, 0, (columns - 1, rows - 1)).round().astype(int).tolist()
    cut = image[max(y - half, 0) : y + half, max(x - half, 0) : x + half]
    beyond = half - y, y + half - rows, half - x, x + half - columns
    top, bottom, left, right = (max(each, 0) for each in beyond)
    fill = cv2.mean(cut)
    whole = cv2.copyMakeBorder(cut, top, bottom, left, right, cv2.BORDER_CONSTANT, value=fill)
    return np.asarray(whole, np.uint8)


def box_in_context(box: Box, size: tuple[int, int]) -> Box:
    """Return where a box of a frame of this width and height lies in its context picture."""
    (left, top, _, _), zoom = _context_window(box, size)
    return Box(*(part * zoom for part in (box.left - left, box.top - top, *box[2:])))


def _context_window(box: Box, size: tuple[int, int]) -> tuple[tuple[int, int, int, int], float]:
    """Return the part of the frame round a box, slid to stay inside it, and the zoom to show it."""
    span_px = max(10 * box.width, 10 * box.height, 480)
    width = min(round(span_px), size[0])
    height = min(round(span_px * CONTEXT_SIZE[1] / CONTEXT_SIZE[0]), size[1])
    x_px, y_px = box.centre
    left = min(max(round(x_px - width / 2), 0), size[0] - width)
    top = min(max(round(y_px - height / 2), 0), size[1] - height)
    return (left, top, width, height), min(CONTEXT_SIZE[0] / width, CONTEXT_SIZE[1] / height)


def _context(image: Image, box: Box) -> Image:
    frame_size = image.shape[1], image.shape[0]
    (left, top, width, height), zoom = _context_window(box, frame_size)
    size = max(round(width * zoom), 1), max(round(height * zoom), 1)
    window = _scaled(image[top : top + height, left : left + width], size)
    x, y, across, down = map(round, box_in_context(box, frame_size))
    cv2.rectangle(window, (x - 5, y - 5), (x + across + 5, y + down + 5), MARKER_BGR)
    return window


def _scaled(image: Image, size: tuple[int, int]) -> Image:
    if size[0] > image.shape[1]:
        return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_CUBIC), np.uint8)
    return shrunk(image, size)


def _jpeg(image: Image, budget_bytes: int) -> bytes:
    for quality in (80, 55, 30):
        data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        if len(data) <= budget_bytes:
            break
    return data.tobytes()
