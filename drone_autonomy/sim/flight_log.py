"""All that a drone said in a simulated flight, and the operator who answers from a script."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from drone_autonomy.core.types.decisions import Alert, Answer, Decision, FlightCommand, State
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.sim.scenario import ScenarioAnswer


@dataclass
class FlightLog:
    """Each topic's values, the oldest first."""

    observations: list[Observation] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    states: list[State] = field(default_factory=list)
    commands: list[FlightCommand] = field(default_factory=list)


class ScriptedOperator:
    """Gives each reply in turn, once a rule that it waits for has fired."""

    def __init__(self, replies: Sequence[ScenarioAnswer]) -> None:
        self._replies = deque(replies)
        self._read = 0

    def answer(self, now_s: float, decisions: Sequence[Decision]) -> Answer | None:
        while self._replies and self._read < len(decisions):
            reply, decision = self._replies[0], decisions[self._read]
            if decision.rule.upper() in reply.after and decision.alert:
                if now_s < decision.stamp_s + reply.delay_s:
                    return None
                self._replies.popleft()
                return Answer(decision.alert, reply.verdict, operator="script")
            self._read += 1
        return None
