"""One turn of the rules in a replay."""

from dataclasses import dataclass, replace

from drone_autonomy.core.types.decisions import Answer, Input, Outcome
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
        return printable(self.shot.file) if self.shot and self.shot.file else None

    def renumbered(self, sighting_offset: int, alert_prefix: str) -> "Step":
        """Give the step with the ids that it has in a search of several recordings."""
        if not (sighting_offset or alert_prefix):
            return self

        def moved(sighting: int | None) -> int | None:
            return None if sighting is None else sighting + sighting_offset

        def named(alert: str | None) -> str | None:
            return alert and alert_prefix + alert

        given, outcome = self.input, self.outcome
        if isinstance(given, Observation):
            given = replace(
                given,
                detections=tuple(
                    replace(each, track=moved(each.track)) for each in given.detections
                ),
                sightings=tuple(replace(s, id=s.id + sighting_offset) for s in given.sightings),
            )
        elif isinstance(given, Answer):
            given = replace(given, alert=alert_prefix + given.alert)
        state, command = outcome.state, outcome.command
        outcome = replace(
            outcome,
            state=replace(
                state, target=moved(state.target), target_alert=named(state.target_alert)
            ),
            command=command and replace(command, sighting=moved(command.sighting)),
            decisions=tuple(
                replace(each, sighting=moved(each.sighting), alert=named(each.alert))
                for each in outcome.decisions
            ),
            alerts=tuple(
                replace(each, id=alert_prefix + each.id, sighting=moved(each.sighting))
                for each in outcome.alerts
            ),
        )
        return replace(self, input=given, outcome=outcome)


def printable(name: object) -> str:
    """Give a file's name as text that can be stored, though the disk may hold any bytes."""
    return str(name).encode(errors="replace").decode()
