"""Executes the rule file: one input in, the decisions, alerts and command that it causes out."""

import math
from collections.abc import Iterable
from typing import Any

from drone_autonomy.core.decision import wording
from drone_autonomy.core.decision.alerts import Alerts
from drone_autonomy.core.decision.answers import Answers
from drone_autonomy.core.decision.candidates import VisibleTargets
from drone_autonomy.core.decision.input_state import InputState
from drone_autonomy.core.decision.mode_controller import ModeController
from drone_autonomy.core.decision.notices import Notices
from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.rules.conditions import Facts, holds
from drone_autonomy.core.rules.loading import is_safe_at, load_rules
from drone_autonomy.core.rules.machine import (
    CAUTIONS,
    PASSINGS,
    PILOT_EVENTS,
    TARGET_EVENTS,
    Act,
    Asked,
    Event,
    moves,
)
from drone_autonomy.core.rules.rule_book import Rule
from drone_autonomy.core.rules.vocabulary import OCCURS
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.clock import jumped_back
from drone_autonomy.core.types.decisions import (
    Alert,
    Answer,
    Input,
    Outcome,
    State,
    Supervision,
)
from drone_autonomy.core.types.observations import Observation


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
        self._inputs = InputState(settings)
        self._alerts = Alerts(settings, flight, alerts)
        self._answers = Answers(self._alerts)
        self._notices = Notices(self._alerts)
        self._candidates = VisibleTargets(settings, self._inputs, self._alerts.targets.values())
        self._modes = ModeController(settings, self._inputs, self._alerts)
        # Of the step in hand.
        self._facts: dict[str, Any] = {}
        self._doubts: tuple[str, ...] = ()
        self._causes: tuple[str, ...] = ()
        self._fired: list[wording.Firing] = []

    @property
    def alerts(self) -> tuple[Alert, ...]:
        """The current revision of every alert that the drone holds, open or closed."""
        return tuple(
            candidate.alert for candidate in self._alerts.targets.values() if candidate.alert
        )

    def step(self, now_s: float, given: Input) -> Outcome:
        """Take one input. The drone comes first, then its target, an answer, and candidates."""
        modes, seen = self._modes, self._read(now_s, given)
        self._follow_pilot()
        if self._inputs.observation or not self._facts["starting"]:
            self._judge_drone()
        for event in TARGET_EVENTS:
            if modes.target:
                self._occur(event, modes.target)
        receipt = self._answers.take(given, self._obey) if isinstance(given, Answer) else None
        for candidate in modes.queued:
            self._occur(Event.TURN, candidate)
        if isinstance(given, Observation):
            for candidate in sorted(seen, key=lambda candidate: candidate is not modes.target):
                self._occur(Event.SEEN, candidate)
            self._alerts.review(seen)

        alerts = self._alerts.send(self._inputs.now_s, self._inputs.clock_s, modes.waiting_for)
        self._candidates.forget(self._alerts.trim(keep=seen))
        decisions = tuple(firing.decision(self._inputs.now_s) for firing in self._fired)
        command = modes.command(target_is_seen=modes.target in seen)
        return Outcome(self._state(), command, decisions, alerts, receipt)

    def new_scene(self) -> None:
        """Go back to searching between unrelated photos. The alerts stay."""
        self._modes.leave_scene()
        self._candidates.clear()
        self._notices.clear()
        self._inputs.finish_starting()
        self._alerts.elapse(math.inf)

    def _read(self, now_s: float, given: Input) -> dict[Target, None]:
        """Turn an input into facts, and give the candidates in the newest frame."""
        inputs, modes = self._inputs, self._modes
        if modes.waiting_for and jumped_back(now_s, inputs.now_s):
            self._alerts.note(modes.waiting_for)  # its deadline is on the clock that has jumped
        elapsed_s = inputs.advance_to(now_s)
        self._alerts.elapse(elapsed_s)
        if modes.target:
            modes.target.held_s += elapsed_s
        inputs.on_input(given)
        if isinstance(given, Observation):
            self._candidates.observe(given)
        elif isinstance(given, Supervision):
            asked = given.detect_threshold
            if asked is None or is_safe_at(self.rules, self._settings, asked):
                inputs.detect_override = asked
        seen = self._candidates.seen if inputs.fresh else {}
        self._facts, self._doubts, self._fired = inputs.facts(), inputs.reliability.reasons, []
        self._causes = inputs.reliability.causes or self._doubts
        self._facts["candidates"] = sum(c.score > self._settings.alert_threshold for c in seen)
        return seen

    def _follow_pilot(self) -> None:
        for event in PILOT_EVENTS:
            candidate = self._modes.target or Target()
            before = self._modes.situation(candidate)
            facts = {**self._facts, **before._asdict(), "event": event}
            if holds(OCCURS[event], facts):
                rules = sorted(self.rules.fired(facts), key=lambda r: not moves(before, r.acts))
                self._modes.move(candidate, before, event, rules)
                for rule in rules:
                    self._notices.forget(rule)
                    self._tell(rule, facts, self._inputs.authority.reason)

    def _judge_drone(self) -> None:
        """Fire the rules that have no event: first those that lower autonomy, then the rest."""
        facts = {**self._facts, **self._modes.situation(Target())._asdict(), "event": Event.ALWAYS}
        rules = self.rules.fired(facts)
        if cautious := [rule for rule in rules if CAUTIONS.keys() & rule.acts]:
            for rule in cautious:
                self._tell(rule, facts)
                self._facts.update((CAUTIONS[act], True) for act in rule.acts if act in CAUTIONS)
                if Act.DISTRUST in rule.acts:
                    self._doubts += (wording.doubt(rule, facts),)
                    self._causes += (rule.name,)
            facts = {**facts, **self._facts}
            rules = [rule for rule in self.rules.fired(facts) if not CAUTIONS.keys() & rule.acts]
        for rule in rules:
            self._tell(rule, facts)
        self._notices.expire(self._inputs.clock_s)

    def _tell(self, rule: Rule, facts: Facts, detail: str = "") -> None:
        reason = wording.reason_about_drone(rule, facts, self._doubts, detail)
        causes = wording.causes_about_drone(rule, facts, self._causes, detail)
        if notice := self._notices.hold(rule, reason, causes, self._inputs.clock_s):
            self._fired.append(wording.Firing(rule, notice, facts, self._modes.mode, reason))

    def _obey(self, answer: Answer, candidate: Target) -> str:
        already = len(self._fired)
        self._occur(Event[answer.verdict.name], candidate, answer)
        return " ".join(firing.reason for firing in self._fired[already:])

    def _occur(self, event: Event, candidate: Target, answer: Answer | None = None) -> None:
        """Fire the rules of an event, if it occurs. One that moves nothing fires once a target."""
        before = self._modes.situation(candidate)
        facts = {
            **self._facts,
            **before._asdict(),
            **self._candidates.facts(candidate, self._facts),
        }
        facts.update(event=event, time_is_up=self._modes.time_is_up)
        if not holds(OCCURS[event], facts):
            return
        rules = [
            rule
            for rule in self.rules.fired(facts)
            if answer or rule.name not in candidate.fired or moves(before, rule.acts)
        ]
        if not rules:
            return
        if answer:
            candidate.on_verdict(answer.verdict)
            self._candidates.look_alikes.learn(candidate, answer.verdict, self._inputs.clock_s)
        rules.sort(key=lambda rule: not moves(before, rule.acts))
        self._modes.move(candidate, before, event, rules)
        reasons = {}
        for rule in rules:
            reason = wording.reason_about_candidate(
                rule, facts, candidate, self._doubts, self._inputs.clock_s
            )
            reasons[rule], logged = reason, reason + wording.postscript(candidate, answer)
            self._fired.append(wording.Firing(rule, candidate, facts, self._modes.mode, logged))
        # The rule that raises the highest alert has the last word in it.
        for rule in sorted(rules, key=lambda rule: rule.priority.rank if rule.priority else -1):
            self._act(rule, candidate, reasons[rule])

    def _act(self, rule: Rule, candidate: Target, reason: str) -> None:
        """Do what a rule says besides moving."""
        candidate.fired.add(rule.name)
        for act in rule.acts:
            if act is Act.SEND_PICTURES:
                candidate.add_pictures()
            elif act is Act.REMEMBER:
                self._candidates.rejected.remember(candidate, self._inputs.clock_s)
            elif act is Act.CLOSE:
                candidate.asked = Asked.CLOSED
            elif act in PASSINGS:
                self._candidates.pass_over(PASSINGS[act])
        if rule.priority:
            candidate.ask(rule.name, rule.priority, self._inputs.clock_s)
        if candidate.asked is Asked.OPEN:
            candidate.reason = reason
        self._alerts.note(candidate)

    def _state(self) -> State:
        inputs, modes, target, facts = self._inputs, self._modes, self._modes.target, self._facts
        return State(
            stamp_s=inputs.now_s,
            mode=modes.mode,
            rule=modes.rule,
            target=target.sighting if target else None,
            target_alert=target.alert.id if target and target.alert else None,
            provisional=modes.provisional,
            level=facts["level"],
            loss_of_reliability=facts["loss_of_reliability"],
            reasons=self._doubts,
            operator_connected=facts["operator_connected"],
            detect_threshold=facts["detect_threshold"],
            always_ask=facts["told_to_ask"],
            position=inputs.fresh.pose.position if inputs.fresh else None,
            target_place=target.place_at(inputs.clock_s) if target else None,
            alert_threshold=self._settings.alert_threshold,
        )
