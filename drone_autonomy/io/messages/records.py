"""Values that exist only on a topic or in a recording."""

from dataclasses import dataclass
from typing import Any

from drone_autonomy.core.types.decisions import Alert, Answer, Authority, Input, Supervision, Tick
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.core.types.reliability import Reliability

FORMAT_VERSION = 1


@dataclass(frozen=True)
class ReliabilityStamped:
    """One frame's judgement, with the frame's stamp."""

    stamp_s: float
    reliability: Reliability


@dataclass(frozen=True)
class DecisionStart:
    """All that the rules knew before their first input. It opens a flight recording."""

    stamp_s: float
    flight: str
    settings_json: str
    rules: str
    alerts: tuple[Alert, ...] = ()
    format_version: int = FORMAT_VERSION
    orders: Supervision | None = None


@dataclass(frozen=True)
class DecisionInput:
    """One input to the rules and the time that it was given with. A message has no unions."""

    stamp_s: float
    observation: Observation | None = None
    answer: Answer | None = None
    supervision: Supervision | None = None
    authority: Authority | None = None
    tick: Tick | None = None

    @classmethod
    def of(cls, now_s: float, given: Input) -> "DecisionInput":
        field: dict[str, Any] = {type(given).__name__.lower(): given}
        return cls(now_s, **field)

    @property
    def input(self) -> Input:
        given = self.observation or self.answer or self.supervision or self.authority
        return given or self.tick or Tick()
