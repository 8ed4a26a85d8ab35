"""Picture files, as replay, the renderer and training all find and read them."""

from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.frames import Image
from drone_autonomy.io.messages.images import ImageError, decode_file
from drone_autonomy.io.radiometric import without_palette

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".rjpg", ".png", ".tif", ".tiff", ".bmp", ".webp")
_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"


def decode_photo(data: bytes) -> tuple[Image, str]:
    """Give all that a photo's file still shows, and its fault. Raises `ImageError`."""
    if not data.startswith(_JPEG_START):
        return decode_file(data), ""
    from drone_autonomy.io.frame_decoder import is_sound_jpeg  # PyAV is slow to import

    # With an end mark, the decoder gives what there is of a file that was cut short.
    image = decode_file(data + _JPEG_END)
    return image, "" if is_sound_jpeg(data) else "the photo is damaged"


def read_image(path: Path) -> Image:
    """Give the pixels that the aircraft would see: 16-bit thermal is stretched, not cut."""
    try:
        return without_palette(path, decode_file(path.read_bytes()))
    except ImageError as error:
        raise InputError(f"{path} is not an image that can be read: {error}") from None
