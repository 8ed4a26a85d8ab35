"""One turn of the rules in a replay."""

from dataclasses import dataclass

from drone_autonomy.core.types.decisions import Input, Outcome
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.io.recording import Shot


@dataclass(frozen=True)
class Step:
    """What the rules were given, and what came of it."""

    now_s: float
    input: Input
    outcome: Outcome
    shot: Shot | None = None
    """The picture that was searched. A flight recording holds results without their pictures."""

    @property
    def observation(self) -> Observation | None:
        return self.input if isinstance(self.input, Observation) else None

    @property
    def file(self) -> str | None:
        return self.shot.file if self.shot else None
