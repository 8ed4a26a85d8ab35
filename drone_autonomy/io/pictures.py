"""Picture files, as replay, the renderer and training all find and read them."""

from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.frames import Image
from drone_autonomy.io.messages.images import ImageError, decode_file

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".rjpg", ".png", ".tif", ".tiff", ".bmp", ".webp")


def read_image(path: Path) -> Image:
    """Give the pixels that the aircraft would see: 16-bit thermal is stretched, not cut."""
    try:
        return decode_file(path.read_bytes())
    except ImageError as error:
        raise InputError(f"{path} is not an image that can be read: {error}") from None
