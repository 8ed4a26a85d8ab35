"""Picture files, as replay, the renderer and training all find and read them."""

from pathlib import Path

from drone_autonomy.errors import InputError
from drone_autonomy.messages.images import ImageError, decode_file
from drone_autonomy.values.frames import Image

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")


def read_image(path: Path) -> Image:
    """Give the pixels that the aircraft would see: 16-bit thermal is stretched, not cut."""
    try:
        return decode_file(path.read_bytes())
    except ImageError as error:
        raise InputError(f"{path} is not an image that can be read: {error}") from None
