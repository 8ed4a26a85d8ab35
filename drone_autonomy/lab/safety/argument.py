"""The argument judged for one subject: numbered goals, each no better than its worst part."""

from collections.abc import Iterator
from dataclasses import dataclass

from drone_autonomy.lab.safety.findings import Finding, Status
from drone_autonomy.lab.safety.hazards import HAZARDS, Hazard
from drone_autonomy.lab.safety.subject import Subject


@dataclass(frozen=True)
class Leaf:
    """A requirement with its findings, the worst first."""

    number: str
    claim: str
    is_open: bool
    findings: list[Finding]

    @property
    def status(self) -> Status:
        return self.findings[0].status

    @property
    def word(self) -> str:
        return "open" if self.is_open else self.status.word


@dataclass(frozen=True)
class Branch:
    """A hazard with its requirements."""

    number: int
    hazard: Hazard
    leaves: list[Leaf]

    @property
    def status(self) -> Status:
        return max(leaf.status for leaf in self.leaves)


@dataclass(frozen=True)
class Argument:
    """The whole case."""

    branches: list[Branch]

    @property
    def leaves(self) -> list[Leaf]:
        return [leaf for branch in self.branches for leaf in branch.leaves]

    @property
    def status(self) -> Status:
        return max(branch.status for branch in self.branches)

    @property
    def unexamined(self) -> list[Leaf]:
        """The requirements that would catch reckless thresholds, but have no current pictures."""
        return [leaf for leaf in self.marked("unsupported") if leaf.findings[0].is_fatal]

    @property
    def passes(self) -> bool:
        return self.status is not Status.CONTRADICTED and not self.unexamined

    def marked(self, word: str) -> list[Leaf]:
        return [leaf for leaf in self.leaves if leaf.word == word]

    def summary(self) -> Iterator[str]:
        """Give a line for each requirement that is not supported, the contradicted last."""
        for word in ("open", "unsupported", "contradicted"):
            for leaf in self.marked(word):
                worst = leaf.findings[0]
                said = f": {worst.figure}" if worst.result else ""
                yield f"{word:13} G{leaf.number} {leaf.claim}{said}"
                if leaf.status is Status.CONTRADICTED:
                    yield f"{'':13} {worst.details[0]}"
        words = ("supported", "unsupported", "open", "contradicted")
        tally = ", ".join(f"{len(self.marked(word))} {word}" for word in words)
        yield f"The top goal is {self.status.word}. Requirements: {tally}."
        if stale := self.unexamined:
            yield (
                f"Do not fly on this case: {len(stale)} requirements have no current evidence. "
                "Run `evaluate --spoil 12` on this set-up, and pass its --out as --evidence."
            )


def argue(subject: Subject) -> Argument:
    def leaves(number: int, hazard: Hazard) -> list[Leaf]:
        return [
            Leaf(f"{number}.{place}", each.claim, each.is_open, each.findings(subject))
            for place, each in enumerate(hazard.requirements, 1)
        ]

    return Argument([Branch(at, each, leaves(at, each)) for at, each in enumerate(HAZARDS, 1)])
