"""Picture files, as replay, the renderer and training all find and read them."""

from pathlib import Path

import cv2
import numpy as np

from drone_autonomy.errors import InputError
from drone_autonomy.values.frames import Image

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")


def read_image(path: Path) -> Image:
    image = cv2.imread(str(path))
    if image is None:
        raise InputError(f"{path} is not an image that can be read")
    return np.asarray(image, np.uint8)
