"""All that a drone said in a simulated flight."""

from dataclasses import dataclass, field

from drone_autonomy.core.types.decisions import Alert, Decision, FlightCommand, State
from drone_autonomy.core.types.observations import Observation


@dataclass
class FlightLog:
    """Each topic's values, the oldest first."""

    observations: list[Observation] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    states: list[State] = field(default_factory=list)
    commands: list[FlightCommand] = field(default_factory=list)
