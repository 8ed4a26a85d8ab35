"""Observations and answers in; flight commands, alerts and state out.

It runs apart from perception, so that it notices when that dies or stalls.
"""

import secrets
import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from drone_autonomy_msgs.srv import AnswerAlert

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.types.decisions import (
    Alert,
    Answer,
    Input,
    Outcome,
    State,
    Supervision,
    Tick,
    Verdict,
)
from drone_autonomy.core.types.looks import Look
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.io.journal import Journal
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import from_message
from drone_autonomy.io.messages.records import DecisionInput, DecisionStart
from drone_autonomy.io.messages.sensors import SENSOR_TOPICS
from drone_autonomy.io.messages.topics import Topic
from drone_autonomy.io.ros.main import run_node
from drone_autonomy.io.ros.node import AutonomyNode, Health
from drone_autonomy.onboard.alerts import AlertSender
from drone_autonomy.onboard.memory import Memory
from drone_autonomy.onboard.recorder import Recorder
from drone_autonomy.onboard.throttle import Throttle

TICK_PERIOD_S = 0.1
STATE_PERIOD_S = 0.35
"""An unchanged state is repeated at the first tick after this long, as the link's heartbeat."""
CAMERA_FAULT_LASTS_S = 0.5
LOOK_RATE_HZ = 1.0
JOURNAL_RETRY_S = 5.0


class DecisionNode(AutonomyNode):
    """Gives each input to the rules, and records it with the time that it was given."""

    def __init__(self) -> None:
        super().__init__("decision")

    def set_up(self) -> None:
        folder = Path(self.settings.recorder.folder).expanduser() / self.get_namespace().strip("/")
        self._journal = Journal(folder / "journal.sqlite")
        self.resources.callback(self._journal.close)
        self._memory = memory = Memory(self._journal)
        flight, second = secrets.token_hex(3), self.settings.second_camera
        self._flight = flight
        self._decider = Decider(
            self.settings.decision,
            flight,
            memory.alerts,
            orders=memory.orders,
            cameras=[second.name] if second.enabled else [],
        )
        self._recorder = None
        if self.settings.recorder.enabled:
            settings_json = self.settings.model_dump_json()
            # Their pictures are in an earlier recording, which may be of another search.
            restored = tuple(replace(alert, pictures=()) for alert in memory.alerts)
            rules = self._decider.rules.text
            start = DecisionStart(
                self.now_s(), flight, settings_json, rules, restored, orders=memory.orders
            )
            self._recorder = self._start_recorder(folder / "flights", start)

        self._alerts = AlertSender(
            self.advertise(topics.ALERTS), self._decider.alerts, self.settings.decision.max_alerts
        )
        self._commands = self.advertise(topics.FLIGHT_COMMAND)
        self._decisions = self.advertise(topics.DECISIONS)
        self._states = self.advertise(topics.STATE)
        self._downlink = self.advertise(topics.DOWNLINK)
        self._looks = self.advertise(topics.LOOKS)
        self._look_throttles: dict[str, Throttle] = defaultdict(partial(Throttle, LOOK_RATE_HZ))
        self._state: State | None = None
        self._state_sent_s = self._camera_fault_s = 0.0
        self._camera_fault = ""

        self.subscribe(topics.DETECTIONS, self._observe)
        for topic in (topics.SUPERVISION, topics.AUTHORITY):
            self.subscribe(topic, self._step)
        self.subscribe(topics.CAMERA_FAULT, self._note_camera_fault)
        self.subscribe(topics.THUMBNAIL, self._relay_thumbnail, raw=True)
        self.serve(AnswerAlert, topics.ANSWER_ALERT, self._answer)
        self.every(TICK_PERIOD_S, self._tick)
        self.every(JOURNAL_RETRY_S, self._journal.write)

    def health(self) -> Health:
        recorder, state = self._recorder, self._state
        stopped = f"recording has stopped: {recorder.fault}" if recorder and recorder.fault else ""
        return Health(
            error="; ".join(filter(None, [stopped, self._journal.fault])),
            warning=recorder.warning if recorder else "",
            values={
                "mode": state.mode.value if state else "waiting for /clock",
                "open_alerts": self._alerts.open_count,
                "recording": recorder.folder if recorder and not stopped else "",
            },
        )

    def _start_recorder(self, flights: Path, start: DecisionStart) -> Recorder:
        recorder = Recorder(flights, self.settings.recorder, start)
        self.resources.callback(recorder.close)
        self.get_logger().info(f"recording to {recorder.folder}")
        for topic in SENSOR_TOPICS:
            self.subscribe(topic, partial(recorder.record, topic), raw=True)
        keep_frame = partial(recorder.record, topics.IMAGE_COMPRESSED)
        self.subscribe(topics.KEPT_FRAMES, keep_frame, raw=True)
        return recorder

    def _observe(self, observation: Observation) -> None:
        outcome = self._step(observation)
        if self._look_throttles[observation.camera_name].is_due(observation.stamp_s):
            self._looks(Look.of(observation, outcome.distrusted_by))

    def _tick(self) -> None:
        if self.now_s():  # simulated time is zero until /clock is first heard
            is_recent = time.monotonic() - self._camera_fault_s < CAMERA_FAULT_LASTS_S
            self._step(Tick(self._camera_fault if is_recent else ""))
        self._alerts.catch_up()

    def _answer(self, request: Any, response: Any) -> Any:
        try:
            answer = from_message(request, Answer)
        except ValueError as error:
            response.message = f"{error}. The verdicts are {', '.join(Verdict)}."
            return response
        if receipt := self._step(answer).receipt:
            response.accepted, response.message = receipt.accepted, receipt.message
        return response

    def _step(self, given: Input) -> Outcome:
        now_s = self.now_s()
        self._record(topics.DECISION_INPUTS, DecisionInput.of(now_s, given))
        outcome = self._decider.step(now_s, given)
        state_is_due = self._is_due(outcome.state)
        if outcome.command and (state_is_due or isinstance(given, Observation)):
            self._commands(outcome.command)
        self._memory.keep(given, outcome)
        for alert in outcome.alerts:
            self._alerts.send(alert)
            self._record(
                topics.ALERTS, alert if self._is_own(alert) else replace(alert, pictures=())
            )
        if isinstance(given, Supervision):
            for alert in self._memory.owed(given.search, self._decider):
                self._alerts.send(alert)
        held_back = {None, *(alert.id for alert in outcome.held)}
        for decision in outcome.decisions:
            self._record(topics.DECISIONS, decision)
            if decision.sighting is not None and decision.alert in held_back:
                continue
            self._decisions(decision)
            about = f" (alert {decision.alert})" if decision.alert else ""
            self.get_logger().info(f"{decision.rule}: {decision.reason}{about}")
        if state_is_due:
            self._send_state(outcome.state)
        return outcome

    def _is_own(self, alert: Alert) -> bool:
        """Tell an alert whose pictures this recording needs: one of this flight that is open."""
        return alert.open and alert.id.startswith(self._flight)

    def _is_due(self, state: State) -> bool:
        """Send a change at once, but let the figures that move on every frame wait."""
        last = self._state
        if last is None or time.monotonic() - self._state_sent_s > STATE_PERIOD_S:
            return True
        moving: dict[str, Any] = {
            name: getattr(last, name) for name in ("stamp_s", "position", "target_place", "reasons")
        }
        return replace(state, **moving) != last

    def _send_state(self, state: State) -> None:
        if state.operator_connected and self._state and not self._state.operator_connected:
            self._alerts.owe_everything()
        self._state, self._state_sent_s = state, time.monotonic()
        self._states(state)
        self._record(topics.STATE, state)

    def _record(self, topic: Topic, value: object) -> None:
        if self._recorder:
            self._recorder.record(topic, value)

    def _note_camera_fault(self, message: Any) -> None:
        self._camera_fault, self._camera_fault_s = message.data, time.monotonic()

    def _relay_thumbnail(self, serialised: bytes) -> None:
        if self._alerts.all_delivered:
            self._downlink(serialised)


def main() -> None:
    run_node(DecisionNode)


if __name__ == "__main__":
    main()
