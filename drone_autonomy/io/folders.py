"""Finding a recording's files in a folder."""

import re
from pathlib import Path


def entries_in(folder: Path) -> list[Path]:
    """List a folder as people count: 2 before 10.

    Hidden files are left out: macOS puts a `._name` beside each file on a memory card.
    """
    found = [path for path in folder.iterdir() if not path.name.startswith(".")]
    return sorted(found, key=lambda path: (_natural(path.name), path.name))


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """List the files with these suffixes, in any letter case."""
    return [p for p in entries_in(folder) if p.name.lower().endswith(suffixes) and p.is_file()]


def _natural(name: str) -> list[str | int]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
