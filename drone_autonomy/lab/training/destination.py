"""A folder of results that appears whole or not at all, and replaces nothing."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.opening import is_bag


@contextmanager
def whole_or_nothing(out: Path, apart_from: Iterable[Path]) -> Iterator[Path]:
    """Yield a folder that becomes `out` if all goes well."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder, and is never overwritten: choose another")
    final = out.resolve()
    if any(final.is_relative_to(source.resolve()) and is_bag(source) for source in apart_from):
        raise InputError(f"--out {out} is part of the recording, which is never written to")
    final.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=final.parent) as scratch:
        folder = Path(scratch, final.name)
        folder.mkdir()
        yield folder
        folder.rename(final)
