"""Reads the small text files that people edit by hand."""

import codecs
from pathlib import Path

from drone_autonomy.core.errors import InputError

MAX_FILE_BYTES = 200_000


def read_text(path: Path) -> str:
    """Give a file's text, with the no-break spaces of a pasted web page made plain."""
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is too large: the limit is {MAX_FILE_BYTES // 1000} kB")
    try:
        return data.decode(encoding_of(data)).replace("\u00a0", " ")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None


def encoding_of(start: bytes) -> str:
    """Name a text file's encoding from its byte-order mark."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
