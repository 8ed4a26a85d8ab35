"""Reads the small text files that people edit by hand."""

import codecs
from pathlib import Path

from drone_autonomy.errors import InputError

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
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_utf16 else "utf-8-sig").replace("\u00a0", " ")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
