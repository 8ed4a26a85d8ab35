"""The recordings that a search has had replayed, and those that still await their turn."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from drone_autonomy.ground.search.database import decode
from drone_autonomy.ground.search.record import Search
from drone_autonomy.io.json_values import to_json
from drone_autonomy.reports.digest import AlertSummary, Diagnostics, Totals


@dataclass
class ReplayedSortie:
    """One recording, or the photos of one folder, as far as the record has it."""

    number: int
    source: str
    """A path, or a stream's address without its secrets."""
    kind: str
    bag: str
    fingerprints: list[str] = field(default_factory=list)
    """Of what has been searched to its end."""
    starts_again: str = ""
    """The fingerprint of a video or bag that is unfinished. It is replayed from its start."""
    ended: bool = False
    """False while it runs, and after a crash: its logs may then run on beyond the record."""
    totals: Totals = field(default_factory=Totals)
    warnings: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    """More keys for `summary.json`."""
    diagnostics: Diagnostics | None = None

    @property
    def key(self) -> str:
        """Names its looks and views. No drone can have this name."""
        return f"#{self.number}"

    @property
    def name(self) -> str:
        return self.source if self.kind == "stream" else Path(self.source).name


class Sorties:
    """The replay's part of a search record."""

    def __init__(self, search: Search) -> None:
        self._search, self._database = search, search.database

    def all(self) -> list[ReplayedSortie]:
        rows = self._database.rows("SELECT value FROM sorties ORDER BY number")
        return [decode(ReplayedSortie, text) for (text,) in rows]

    def alerts(self) -> list[AlertSummary]:
        rows = self._database.rows("SELECT value FROM alerts ORDER BY sortie, rowid")
        return [decode(AlertSummary, text) for (text,) in rows]

    def save(self, sortie: ReplayedSortie, alerts: Iterable[AlertSummary] = ()) -> None:
        with self._database.transaction():
            self._database.rows(
                "REPLACE INTO sorties VALUES (?, ?)", sortie.number, to_json(sortie)
            )
            query = (
                "INSERT INTO alerts VALUES (?, ?, ?) "
                "ON CONFLICT (sortie, id) DO UPDATE SET value = excluded.value"
            )
            for alert in alerts:
                self._database.rows(query, sortie.number, alert.id, to_json(alert))

    def forget(self, sortie: ReplayedSortie) -> None:
        """Make way for a second try. Its finds stay, with their names and verdicts."""
        with self._database.transaction():
            self._database.rows("DELETE FROM alerts WHERE sortie = ?", sortie.number)
            self._search.forget_looks(sortie.key)
            self._search.files.remove(bag_files(sortie.bag))
            self.save(replace(sortie, totals=Totals(), ended=False, diagnostics=None))

    def searched(self) -> set[str]:
        return {fingerprint for sortie in self.all() for fingerprint in sortie.fingerprints}

    @property
    def inputs(self) -> list[str]:
        """All that users have named, in order."""
        return list(self._database.fact("inputs", []))

    @property
    def latest_run(self) -> dict[str, int]:
        """Whether the latest replay was stopped, and how many of its files were not new."""
        return dict(self._database.fact("latest_run", {"interrupted": False, "repeated_files": 0}))

    @latest_run.setter
    def latest_run(self, facts: dict[str, int]) -> None:
        self._database.set_fact("latest_run", facts)

    def begin_run(self, inputs: list[str], names: Mapping[str, str], warnings: list[str]) -> None:
        """Note what is about to be searched, by fingerprint, so that a crash cannot hide it."""
        with self._database.transaction():
            self._database.set_fact("inputs", [*dict.fromkeys([*self.inputs, *inputs])])
            self._database.set_fact("planned", self._database.fact("planned", {}) | dict(names))
            self.warn_of(inputs, warnings)

    def warn_of(self, inputs: list[str], warnings: list[str]) -> None:
        """Keep the warnings about these inputs, in place of those of an earlier try at them."""
        with self._database.transaction():
            by_inputs = self._database.fact("input_warnings", {}) | {"\n".join(inputs): warnings}
            self._database.set_fact("input_warnings", by_inputs)

    def fail(self, fingerprints: Iterable[str], warning: str, *, again: bool = False) -> None:
        """Note what could not be read. It is tried again whenever it is added.

        What has failed before keeps its first warning, unless `again` adds this one.
        """
        with self._database.transaction():
            failures = self._database.fact("failures", {})
            for key in (key for key in fingerprints if again or key not in failures):
                failures[key] = [*dict.fromkeys([*failures.get(key, ()), warning])]
            self._database.set_fact("failures", failures)

    def failures(self) -> dict[str, list[str]]:
        """Give the warnings, by fingerprint, of what has still not been read."""
        searched, failures = self.searched(), self._database.fact("failures", {})
        return {key: warnings for key, warnings in failures.items() if key not in searched}

    def pending(self) -> dict[str, str]:
        """Give the recording's name for each fingerprint that a stopped replay did not finish."""
        settled = self.searched() | self._database.fact("failures", {}).keys()
        planned = self._database.fact("planned", {})
        return {key: name for key, name in planned.items() if key not in settled}

    def warnings(self) -> list[str]:
        """Name everything that was given to the search and has not been searched."""
        said = [warning for warnings in self.failures().values() for warning in warnings]
        said += [w for each in self._database.fact("input_warnings", {}).values() for w in each]
        if counts := Counter(self.pending().values()):
            names = (f"{count} photos of {n}" if count > 1 else n for n, count in counts.items())
            frames = sum(sortie.totals.frames for sortie in self.all())
            said.insert(
                0,
                f"the replay was stopped after {frames} frames; give the same command again "
                f"to finish {', '.join(names)}",
            )
        return [*dict.fromkeys(said)]


def alert_prefix(sortie: int) -> str:
    """Give what keeps a sortie's alert ids apart from those of the others."""
    return f"s{sortie}-" if sortie > 1 else ""


def bag_files(bag: str) -> list[str]:
    return [f"{bag}/{bag}_0.mcap", f"{bag}/metadata.yaml"]
