"""The files that are made from a search's record. They never replace a file of the user's."""

import hashlib
import os
from collections.abc import Collection, Iterable
from itertools import count
from pathlib import Path

from drone_autonomy.ground.search.database import Database

ANY_CONTENT = ""


class ResultFiles:
    """Writes them and records their digests, so one that a user has saved over is theirs."""

    def __init__(self, database: Database) -> None:
        self._database, self._folder = database, database.path.parent

    def write(self, name: str, content: bytes, *, guarded: bool = True) -> str:
        """Write a file whole, and give its name: `search.2.kml` if `search.kml` is the user's.

        A file that is not `guarded` stays ours whatever is done to it.
        """
        stem, _, suffix = name.partition(".")
        with self._database.transaction():
            digests = self._digests()
            names = (f"{stem}.{number}.{suffix}" if number > 1 else name for number in count(1))
            name = next(each for each in names if self._is_free(each, digests))
            unfinished = self._folder / f".{name}.{os.getpid()}"
            try:
                unfinished.write_bytes(content)
                unfinished.replace(self._folder / name)
            finally:
                unfinished.unlink(missing_ok=True)
            digests[name] = _digest(content) if guarded else ANY_CONTENT
            self._database.set_fact("files", digests)
        return name

    def claim(self, names: Iterable[str]) -> None:
        """Take files that are written bit by bit as ours."""
        with self._database.transaction():
            self._database.set_fact("files", self._digests() | dict.fromkeys(names, ANY_CONTENT))

    def owns(self, name: str) -> bool:
        return name in self._digests()

    def guarded(self) -> set[str]:
        return {name for name, digest in self._digests().items() if digest != ANY_CONTENT}

    def remove(self, names: Collection[str] | None = None) -> None:
        """Delete these files, or all, if they are still ours, and the folders that they empty."""
        with self._database.transaction():
            digests = self._digests()
            for name in [each for each in digests if names is None or each in names]:
                if self._is_free(name, digests):
                    remove_file(self._folder, name)
                del digests[name]
            self._database.set_fact("files", digests)

    def _digests(self) -> dict[str, str]:
        return dict(self._database.fact("files", {}))

    def _is_free(self, name: str, digests: dict[str, str]) -> bool:
        path = self._folder / name
        if not os.path.lexists(path):
            return True
        if name not in digests or path.is_symlink() or not path.is_file():
            return False
        return digests[name] == ANY_CONTENT or digests[name] == _digest(path.read_bytes())


def remove_file(folder: Path, name: str) -> None:
    """Delete a file inside `folder`, and its own folder if that is then empty."""
    path, root = (folder / name).resolve(), folder.resolve()
    if root in path.parents:
        path.unlink(missing_ok=True)
        if path.parent != root and path.parent.is_dir() and not any(path.parent.iterdir()):
            path.parent.rmdir()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
