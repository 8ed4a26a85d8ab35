"""Close-ups of plain figures, for tests of what is read from their colours."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from drone_autonomy.core.detection.bundle import VERIFIER, Bundle
from drone_autonomy.core.detection.encoder import Encoder
from drone_autonomy.core.detection.verifier import CloseUp, Verifier, colours_of
from drone_autonomy.core.tracking.pictures import take_picture
from drone_autonomy.core.types.geometry import Box

WATER = (110, 100, 60)
ORANGE, RED, BLUE, GREEN = (20, 120, 250), (30, 30, 200), (190, 70, 30), (50, 160, 40)
BLACK, WHITE = (20, 20, 20), (240, 240, 240)


def close_up(top, bottom=None, *, ground=WATER, at=(100, 100), grey=False, stamp_s=0.0):
    """Photograph an upright figure of two BGR colours, whose middle is `at`."""
    image = np.full((200, 200, 3), ground, np.uint8)
    x, y = at
    cv2.rectangle(image, (x - 5, y - 14), (x + 5, y), top, cv2.FILLED)
    cv2.rectangle(image, (x - 5, y), (x + 5, y + 14), bottom or top, cv2.FILLED)
    if grey:
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return take_picture(image, Box(x - 6, y - 15, 12, 30), stamp_s)


@cache
def _models():
    return Encoder(threads=1), Bundle.open().read(VERIFIER, Verifier)


def embedded_close_up(*colours, **options):
    """Photograph a figure, and have the real encoder describe it."""
    (encoder, verifier), picture = _models(), close_up(*colours, **options)
    crop = cv2.imdecode(np.frombuffer(picture.crop_jpeg, np.uint8), cv2.IMREAD_COLOR)
    seen = CloseUp(encoder.encode([crop])[0], (), 0, colours_of(crop))
    return replace(picture, embedding=verifier.embedded(seen))
