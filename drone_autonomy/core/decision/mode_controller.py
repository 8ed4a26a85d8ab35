"""The mode and the target, and what they ask of the aircraft."""

from collections.abc import Collection, Sequence

from drone_autonomy.core.decision.alerts import Alerts
from drone_autonomy.core.decision.input_state import InputState
from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.rules.machine import ANSWERS, DEPARTURES, Event, Situation, Stage, advance
from drone_autonomy.core.rules.rule_book import Rule
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Action, FlightCommand, Mode

_ACTIONS = {Mode.TRACKING: Action.TRACK, Mode.GATHERING_IMAGERY: Action.REPOSITION}


class ModeController:
    """Holds the mode, which changes only by `machine.advance`, as the checker has explored it."""

    def __init__(self, settings: DecisionSettings, inputs: InputState, alerts: Alerts) -> None:
        self.mode = Mode.SEARCHING
        self.rule = ""
        """The rule that set the mode."""
        self.target: Target | None = None
        self.provisional = False
        self.queued: list[Target] = []
        """Confirmed people whom the drone has yet to go to, the longest waiting first."""
        self._settings = settings
        self._inputs = inputs
        self._alerts = alerts
        self._since_s = 0.0
        self._viewpoint = 0

    @property
    def waiting_for(self) -> Target | None:
        return self.target if self.mode is Mode.AWAITING_OPERATOR else None

    @property
    def time_is_up(self) -> bool:
        """Whether gathering imagery, or looking for a lost target, has had its time."""
        gathering = self.mode is Mode.GATHERING_IMAGERY
        allowed_s = self._settings.imagery_s if gathering else self._settings.reacquire_s
        return self._inputs.clock_s - self._since_s >= allowed_s

    def situation(self, candidate: Target) -> Situation:
        target_confirmed = self.target is not None and self.target.confirmed
        return Situation(
            self.mode,
            self.provisional,
            target_confirmed,
            candidate.stage,
            candidate.confirmed,
            candidate.asked,
        )

    def move(
        self, candidate: Target, before: Situation, event: Event, rules: Sequence[Rule]
    ) -> None:
        """Take the step that some rules call for. The one that moves the drone comes first."""
        after = advance(before, event, [act for rule in rules for act in rule.acts])
        target = None if after.mode in DEPARTURES.values() else self.target
        target = candidate if after.stage is Stage.TARGET else target
        is_new_order = event in ANSWERS and candidate is target
        if after.mode is not self.mode or target is not self.target or is_new_order:
            self._enter(after.mode, target, rules[0].name)
        candidate.stage, self.provisional = after.stage, after.provisional
        candidate.provisional |= after.provisional and candidate is target
        if (candidate.stage is Stage.QUEUED) != (candidate in self.queued):
            others = [other for other in self.queued if other is not candidate]
            self.queued = [*others, candidate] if candidate.stage is Stage.QUEUED else others

    def leave(self, targets: Collection[Target | None]) -> None:
        """Have nothing more to do with some targets."""
        if self.target and self.target in targets:
            self._enter(Mode.SEARCHING, None, "")
            self.provisional = False
        self.queued = [each for each in self.queued if each not in targets]

    def command(self, *, target_is_seen: bool) -> FlightCommand | None:
        inputs, target = self._inputs, self.target
        cameras = [target.camera_name] if target else inputs.cameras
        fresh = next(filter(None, map(inputs.fresh, cameras)), None)
        if self.mode is Mode.MANUAL:
            return None
        if target is None:
            return FlightCommand(inputs.now_s, Action.SEARCH, fresh.stamp_s if fresh else None)
        if fresh is None:
            return FlightCommand(inputs.now_s, Action.HOLD, sighting=target.sighting)
        # With the telemetry gone, an old position is a stale target too.
        is_old = target_is_seen and inputs.clock_s - target.located_s > self._settings.lost_after_s
        return FlightCommand(
            stamp_s=inputs.now_s,
            action=_ACTIONS.get(self.mode, Action.HOLD),
            frame_stamp_s=fresh.stamp_s,
            sighting=target.sighting,
            place=None if is_old else target.place_at(inputs.now_s, inputs.clock_s),
            box=target.box if target_is_seen else None,
            viewpoint=self._viewpoint,
            camera_name=target.camera_name,
        )

    def _enter(self, mode: Mode, target: Target | None, rule: str) -> None:
        if self.waiting_for:
            self._alerts.note(self.waiting_for)  # its deadline has gone
        if self.target and self.target is not target:
            self.target.stage = Stage.ASIDE
        self.mode, self.target, self.rule = mode, target, rule
        self._since_s = self._inputs.clock_s
        if target and mode is Mode.GATHERING_IMAGERY:
            self._viewpoint += 1
            target.imagery_stamp_s, target.unsent = self._inputs.now_s, ()
        if self.waiting_for:
            self.waiting_for.asked_s = self._since_s
