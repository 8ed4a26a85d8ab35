"""Finding a recording's files in a folder."""

import re
from pathlib import Path


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """List the files with these suffixes in any letter case, as people count: 2 before 10.

    Hidden files are left out: macOS puts a `._name` beside each file on a memory card.
    """
    found = [
        path
        for path in folder.iterdir()
        if path.name.lower().endswith(suffixes) and not path.name.startswith(".") and path.is_file()
    ]
    return sorted(found, key=lambda path: (_natural(path.name), path.name))


def _natural(name: str) -> list[str | int]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
