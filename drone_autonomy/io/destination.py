"""The folder that `--out` names, which costs the user no recording and no earlier result."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.opening import is_bag


def check_out(
    out: Path, results: Iterable[str] = (), *, overwrite: bool = False, sources: Iterable[Path] = ()
) -> None:
    """Refuse a folder that is part of one of the `sources`, or that holds one of the `results`."""
    folder = out.resolve()
    for source in map(Path.resolve, sources):
        is_part = source.is_file() and (source.parent / "metadata.yaml").is_file()
        inside = folder.is_relative_to(source.parent if is_part else source)
        if folder == source or (inside and is_bag(source)):
            raise InputError(f"--out {out} is part of the recording, which is never written to")
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is a file, not a folder")
    if not overwrite and any((out / name).exists() for name in results):
        raise InputError(f"{out} holds earlier results; name another folder, or add --overwrite")


@contextmanager
def whole_or_nothing(out: Path, apart_from: Iterable[Path]) -> Iterator[Path]:
    """Yield a folder that becomes `out` if all goes well."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder, and is never overwritten: choose another")
    check_out(out, sources=apart_from)
    final = out.resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=final.parent) as scratch:
        folder = Path(scratch, final.name)
        folder.mkdir()
        yield folder
        folder.rename(final)
