"""Executes the rule file: one input in, the decisions, alerts and command that it causes out."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from drone_autonomy.decision import wording
from drone_autonomy.decision.alerts import Alerts
from drone_autonomy.decision.answers import Answers
from drone_autonomy.decision.candidates import Candidates
from drone_autonomy.decision.case import Case
from drone_autonomy.decision.conditions import holds
from drone_autonomy.decision.loading import is_safe_at, load_rules
from drone_autonomy.decision.machine import (
    ANSWERS,
    CAUTIONS,
    PILOT_EVENTS,
    TARGET_EVENTS,
    Act,
    Asked,
    Event,
    Situation,
    Stage,
    advance,
)
from drone_autonomy.decision.notices import Notices
from drone_autonomy.decision.rules import Rule
from drone_autonomy.decision.surroundings import Surroundings
from drone_autonomy.decision.vocabulary import OCCURS, View
from drone_autonomy.settings.decision import DecisionSettings
from drone_autonomy.values.decisions import (
    Action,
    Alert,
    Answer,
    Decision,
    FlightCommand,
    Input,
    Mode,
    Outcome,
    Priority,
    State,
    Supervision,
)
from drone_autonomy.values.observations import Observation

_ACTIONS = {Mode.TRACKING: Action.TRACK, Mode.GATHERING_IMAGERY: Action.REPOSITION}
_OTHERS = {Act.SET_ASIDE_OTHERS: Stage.ASIDE, Act.DROP_OTHERS: Stage.DROPPED}


class Decider:
    """The state machine. It reads no clock, so the same inputs always make the same decisions.

    `flight` prefixes the ids of new alerts, and `alerts` are those from before a restart.
    `rules_text` stands in for the rule file, to replay a flight under the rules that it flew with.
    """

    def __init__(
        self,
        settings: DecisionSettings,
        flight: str = "",
        alerts: Iterable[Alert] = (),
        rules_text: str | None = None,
    ) -> None:
        self.rules = load_rules(settings, rules_text)
        self._settings = settings
        self._world = Surroundings(settings)
        self._alerts = Alerts(settings, flight, alerts)
        self._answers = Answers(self._alerts)
        self._notices = Notices(self._alerts)
        self._candidates = Candidates(settings, self._world, self._alerts.cases.values())
        self._mode, self._mode_rule, self._mode_since_s = Mode.SEARCHING, "", 0.0
        self._target: Case | None = None
        self._provisional = False
        self._queued: list[Case] = []
        self._viewpoint = 0
        # Of the step in hand.
        self._facts: dict[str, Any] = {}
        self._doubts: tuple[str, ...] = ()
        self._decided: list[tuple[Decision, Case]] = []

    @property
    def alerts(self) -> tuple[Alert, ...]:
        """The current revision of every alert that the drone holds, open or closed."""
        return tuple(case.alert for case in self._alerts.cases.values() if case.alert)

    def step(self, now_s: float, given: Input) -> Outcome:
        """Take one input. The drone comes first, then its target, an answer, and candidates."""
        self._hear(now_s, given)
        self._judge_drone()
        for event in TARGET_EVENTS:
            if self._target:
                self._occur(event, self._target)
        receipt = self._answers.take(given, self._obey) if isinstance(given, Answer) else None
        self._queued = [case for case in self._queued if case.stage is Stage.QUEUED]
        for case in self._queued:
            self._occur(Event.TURN, case)
        if isinstance(given, Observation):
            for case in sorted(self._candidates.seen, key=lambda case: case is not self._target):
                self._occur(Event.SEEN, case)
            self._alerts.review(self._candidates.seen)
        alerts = self._send_alerts()
        decisions = tuple(
            replace(decision, alert=case.alert.id) if case.alert else decision
            for decision, case in self._decided
        )
        return Outcome(self._state(), self._command(), decisions, alerts, receipt)

    def new_scene(self) -> None:
        """Go back to searching between unrelated photos. The alerts stay."""
        if self._target:
            self._target.stage = Stage.ASIDE
            if self._mode is Mode.AWAITING_OPERATOR:
                self._alerts.note(self._target)
            self._target, self._mode, self._mode_rule = None, Mode.SEARCHING, ""
        self._provisional = False
        self._candidates.clear()
        self._notices.clear()
        self._world.finish_starting()
        self._alerts.elapse(math.inf)

    def _hear(self, now_s: float, given: Input) -> None:
        world, self._decided = self._world, []
        if self._target and self._mode is Mode.AWAITING_OPERATOR and now_s < world.now_s - 1:
            self._alerts.note(self._target)  # its deadline is on the clock that has jumped
        elapsed_s = world.advance_to(now_s)
        self._alerts.elapse(elapsed_s)
        if self._target:
            self._target.held_s += elapsed_s
        world.hear(given)
        if isinstance(given, Observation):
            self._candidates.observe(given)
        elif isinstance(given, Supervision):
            asked = given.detect_threshold
            if asked is None or is_safe_at(self.rules, self._settings, asked):
                world.detect_override = asked
        self._facts, self._doubts = world.facts(), world.reliability.reasons
        seen = self._candidates.seen if world.fresh else ()
        self._facts["candidates"] = sum(c.score > self._settings.alert_threshold for c in seen)

    def _judge_drone(self) -> None:
        for event in PILOT_EVENTS:
            subject = self._target or Case()
            facts = {**self._facts, **self._situation(subject)._asdict(), "event": event}
            for rule in self.rules.fired(facts) if holds(OCCURS[event], facts) else ():
                self._move(subject, event, [rule], self._situation(subject))
                self._notices.forget(rule)
                self._tell(rule, facts, self._world.authority.reason)

        facts = {**self._facts, **self._situation(Case())._asdict(), "event": Event.ALWAYS}
        cautious = [rule for rule in self.rules.fired(facts) if CAUTIONS.keys() & rule.acts]
        for rule in cautious:
            self._tell(rule, facts)
            self._facts.update((CAUTIONS[act], True) for act in rule.acts if act in CAUTIONS)
            if Act.DISTRUST in rule.acts:
                self._doubts += (wording.doubt(rule, facts),)
        facts.update(self._facts)
        for rule in self.rules.fired(facts):
            if not CAUTIONS.keys() & rule.acts:
                self._tell(rule, facts)
        self._notices.expire(self._world.clock_s)

    def _tell(self, rule: Rule, facts: dict[str, Any], detail: str = "") -> None:
        reason = wording.reason_about_drone(rule, facts, self._doubts, detail)
        if notice := self._notices.hold(rule, reason, self._world.clock_s):
            self._record(rule, notice, facts, reason)

    def _obey(self, answer: Answer, case: Case) -> str:
        """Act on an answer, and say what became of it."""
        already = len(self._decided)
        self._occur(Event[answer.verdict.name], case, answer)
        return " ".join(decision.reason for decision, _ in self._decided[already:])

    def _occur(self, event: Event, case: Case, answer: Answer | None = None) -> None:
        """Fire the rules of an event, if it occurs. One that moves nothing fires once a case."""
        before = self._situation(case)
        gathering = self._mode is Mode.GATHERING_IMAGERY
        allowed_s = self._settings.imagery_s if gathering else self._settings.reacquire_s
        facts = {**self._facts, **before._asdict(), **self._candidates.facts(case), "event": event}
        facts["time_is_up"] = self._world.clock_s - self._mode_since_s >= allowed_s
        if not holds(OCCURS[event], facts):
            return
        rules = [
            rule
            for rule in self.rules.fired(facts)
            if answer
            or rule.name not in case.fired
            or advance(before, event, rule.acts)._replace(alert=before.alert) != before
        ]
        if not rules:
            return
        if answer:
            case.hear(answer.verdict)
        self._move(case, event, rules, before)
        # The rule that raises the highest alert goes last, and so has the last word in it.
        for rule in sorted(rules, key=lambda rule: (None, *Priority).index(rule.priority)):
            reason = wording.reason_about_case(rule, facts, case, self._doubts, self._world.clock_s)
            self._act(rule, case, reason)
            self._record(rule, case, facts, reason + wording.postscript(case, answer))

    def _situation(self, case: Case) -> Situation:
        target_confirmed = self._target is not None and self._target.confirmed
        return Situation(
            self._mode, self._provisional, target_confirmed, case.stage, case.confirmed, case.asked
        )

    def _move(self, case: Case, event: Event, rules: list[Rule], before: Situation) -> None:
        """Take the step that the checker has explored."""
        after = advance(before, event, [act for rule in rules for act in rule.acts])
        old, clock_s = self._target, self._world.clock_s
        case.stage, self._provisional = after.stage, after.provisional
        if after.stage is Stage.TARGET:
            self._target = case
            case.provisional |= after.provisional
        elif after.mode in (Mode.SEARCHING, Mode.MANUAL):
            self._target = None
        if after.stage is Stage.QUEUED and case not in self._queued:
            self._queued.append(case)
        if old and old is not self._target:
            old.stage = Stage.ASIDE if old.stage is Stage.TARGET else old.stage
            if before.mode is Mode.AWAITING_OPERATOR:
                self._alerts.note(old)
        is_asked_anew = event in ANSWERS and case is self._target
        if after.mode is not before.mode or old is not self._target or is_asked_anew:
            movers = (rule for rule in rules if advance(before, event, rule.acts)[0] is after.mode)
            self._mode, self._mode_rule = after.mode, next(movers).name
            self._mode_since_s = clock_s
            self._viewpoint += after.mode is Mode.GATHERING_IMAGERY
            if after.mode is Mode.AWAITING_OPERATOR:
                case.asked_s = clock_s

    def _act(self, rule: Rule, case: Case, reason: str) -> None:
        """Do what a rule says besides moving."""
        case.fired.add(rule.name)
        if Act.SEND_PICTURES in rule.acts:
            case.add_pictures()
        if Act.REMEMBER in rule.acts:
            self._candidates.rejected.remember(case, self._world.clock_s)
        if Act.CLOSE in rule.acts:
            case.asked = Asked.CLOSED
        if rule.priority:
            case.ask(rule.name, rule.priority, self._world.clock_s)
        if case.asked is Asked.OPEN:
            case.reason = reason
        self._alerts.note(case)
        for act in _OTHERS.keys() & rule.acts:
            self._candidates.pass_over(_OTHERS[act])

    def _record(self, rule: Rule, case: Case, facts: dict[str, Any], reason: str) -> None:
        decision = Decision(
            stamp_s=self._world.now_s,
            rule=rule.name,
            mode=self._mode,
            reason=reason,
            priority=rule.priority,
            sighting=case.sighting,
            readings=wording.readings(rule, facts),
        )
        self._decided.append((decision, case))

    def _send_alerts(self) -> tuple[Alert, ...]:
        world = self._world
        waiting = self._target if self._mode is Mode.AWAITING_OPERATOR else None
        waited_s = world.clock_s - waiting.asked_s if waiting else 0.0
        deadline_s = world.now_s + self._settings.answer_timeout_s - waited_s
        alerts = self._alerts.send(world.now_s, waiting, deadline_s)
        self._candidates.forget(self._alerts.trim(keep=self._candidates.seen))
        return alerts

    def _state(self) -> State:
        world, target, facts = self._world, self._target, self._facts
        return State(
            stamp_s=world.now_s,
            mode=self._mode,
            rule=self._mode_rule,
            target=target.sighting if target else None,
            target_alert=target.alert.id if target and target.alert else None,
            provisional=self._provisional,
            level=facts["level"],
            loss_of_reliability=facts["loss_of_reliability"],
            reasons=self._doubts,
            operator_connected=facts["operator_connected"],
            detect_threshold=facts["detect_threshold"],
            always_ask=facts["told_to_ask"],
            position=world.fresh.pose.position if world.fresh else None,
            target_place=target.place_at(world.clock_s) if target else None,
        )

    def _command(self) -> FlightCommand | None:
        world, target, fresh = self._world, self._target, self._world.fresh
        if self._mode is Mode.MANUAL:
            return None
        if target is None:
            return FlightCommand(world.now_s, Action.SEARCH, fresh.stamp_s if fresh else None)
        if fresh is None:
            return FlightCommand(world.now_s, Action.HOLD, sighting=target.sighting)
        return FlightCommand(
            stamp_s=world.now_s,
            action=_ACTIONS.get(self._mode, Action.HOLD),
            frame_stamp_s=fresh.stamp_s,
            sighting=target.sighting,
            place=target.place_at(world.clock_s),
            box=target.box if self._candidates.view(target) is View.SEEN else None,
            viewpoint=self._viewpoint,
        )
