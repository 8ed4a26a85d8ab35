"""The two small pictures by which an operator judges a candidate."""

import cv2
import numpy as np

from drone_autonomy.values.frames import Image
from drone_autonomy.values.geometry import Box
from drone_autonomy.values.observations import Picture

CROP_SIZE = (160, 160)
CONTEXT_SIZE = (320, 240)
CROP_BYTES = 5_000
CONTEXT_BYTES = 11_000
MARKER_BGR = (0, 255, 255)


def take_picture(image: Image, box: Box, stamp_s: float) -> Picture:
    """Return a close-up with nothing drawn on it, and its surroundings with a marker."""
    size_px = max(box.width, box.height)
    crop, _ = _window(image, box, max(2.2 * size_px, 48), CROP_SIZE)
    context, marked = _window(image, box, max(10 * size_px, 480), CONTEXT_SIZE)
    left, top, width, height = map(round, marked)
    cv2.rectangle(context, (left - 5, top - 5), (left + width + 5, top + height + 5), MARKER_BGR)
    return Picture(stamp_s, _jpeg(crop, CROP_BYTES), _jpeg(context, CONTEXT_BYTES))


def mean_colour(image: Image, box: Box) -> tuple[float, ...]:
    """Return the mean colour of the middle of a box, where the background matters least."""
    left, top = max(int(box.left + box.width / 4), 0), max(int(box.top + box.height / 4), 0)
    middle = image[top : top + int(box.height / 2) + 1, left : left + int(box.width / 2) + 1]
    return tuple(cv2.mean(middle)[:3]) if middle.size else (0.0, 0.0, 0.0)


def shrunk(image: Image, size: tuple[int, int]) -> Image:
    """Return a smaller copy. Two cheap steps alias little, at a tenth of the cost of averaging."""
    width, height = size
    if image.shape[1] <= 2 * width:
        return np.asarray(cv2.resize(image, size), np.uint8)
    doubled = cv2.resize(image, (2 * width, 2 * height))
    return np.asarray(cv2.resize(doubled, size, interpolation=cv2.INTER_AREA), np.uint8)


def _window(image: Image, box: Box, span_px: float, size: tuple[int, int]) -> tuple[Image, Box]:
    """Cut out `span_px` of width round a box, slid to stay inside, and say where the box went."""
    rows, columns = image.shape[:2]
    width = min(round(span_px), columns)
    height = min(round(span_px * size[1] / size[0]), rows)
    x_px, y_px = box.centre
    left = min(max(round(x_px - width / 2), 0), columns - width)
    top = min(max(round(y_px - height / 2), 0), rows - height)
    zoom = min(size[0] / width, size[1] / height)
    scaled = max(round(width * zoom), 1), max(round(height * zoom), 1)
    cut = image[top : top + height, left : left + width]
    if zoom > 1:
        window = np.asarray(cv2.resize(cut, scaled, interpolation=cv2.INTER_CUBIC), np.uint8)
    else:
        window = shrunk(cut, scaled)
    moved = (box.left - left, box.top - top, box.width, box.height)
    return window, Box(*(part * zoom for part in moved))


def _jpeg(image: Image, budget_bytes: int) -> bytes:
    for quality in (80, 55, 30):
        data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        if len(data) <= budget_bytes:
            break
    return data.tobytes()
