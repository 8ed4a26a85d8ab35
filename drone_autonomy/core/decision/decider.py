"""Executes the rule file: one input in, the decisions, alerts and command that it causes out."""

import math
from collections.abc import Iterable
from typing import Any

from drone_autonomy.core.decision import wording
from drone_autonomy.core.decision.alerts import Alerts
from drone_autonomy.core.decision.answers import Answers
from drone_autonomy.core.decision.candidates import Candidates
from drone_autonomy.core.decision.input_state import Surroundings
from drone_autonomy.core.decision.mode_controller import Duty
from drone_autonomy.core.decision.notices import Notices
from drone_autonomy.core.decision.target import Case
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
from drone_autonomy.core.types.decisions import (
    Alert,
    Answer,
    Input,
    Outcome,
    State,
    Supervision,
)
from drone_autonomy.core.types.observations import Observation

CLOCK_JUMP_S = 1.0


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
        self._duty = Duty(settings, self._world, self._alerts)
        # Of the step in hand.
        self._facts: dict[str, Any] = {}
        self._doubts: tuple[str, ...] = ()
        self._fired: list[wording.Firing] = []

    @property
    def alerts(self) -> tuple[Alert, ...]:
        """The current revision of every alert that the drone holds, open or closed."""
        return tuple(case.alert for case in self._alerts.cases.values() if case.alert)

    def step(self, now_s: float, given: Input) -> Outcome:
        """Take one input. The drone comes first, then its target, an answer, and candidates."""
        duty, seen = self._duty, self._hear(now_s, given)
        self._follow_pilot()
        if self._world.observation or not self._facts["starting"]:
            self._judge_drone()
        for event in TARGET_EVENTS:
            if duty.target:
                self._occur(event, duty.target)
        receipt = self._answers.take(given, self._obey) if isinstance(given, Answer) else None
        for case in duty.queued:
            self._occur(Event.TURN, case)
        if isinstance(given, Observation):
            for case in sorted(seen, key=lambda case: case is not duty.target):
                self._occur(Event.SEEN, case)
            self._alerts.review(seen)

        alerts = self._alerts.send(self._world.now_s, self._world.clock_s, duty.waiting_for)
        self._candidates.forget(self._alerts.trim(keep=seen))
        decisions = tuple(firing.decision(self._world.now_s) for firing in self._fired)
        command = duty.command(target_is_seen=duty.target in seen)
        return Outcome(self._state(), command, decisions, alerts, receipt)

    def new_scene(self) -> None:
        """Go back to searching between unrelated photos. The alerts stay."""
        self._duty.leave_scene()
        self._candidates.clear()
        self._notices.clear()
        self._world.finish_starting()
        self._alerts.elapse(math.inf)

    def _hear(self, now_s: float, given: Input) -> dict[Case, None]:
        """Turn an input into facts, and give the candidates in the newest frame."""
        world, duty = self._world, self._duty
        if duty.waiting_for and now_s < world.now_s - CLOCK_JUMP_S:
            self._alerts.note(duty.waiting_for)  # its deadline is on the clock that has jumped
        elapsed_s = world.advance_to(now_s)
        self._alerts.elapse(elapsed_s)
        if duty.target:
            duty.target.held_s += elapsed_s
        world.hear(given)
        if isinstance(given, Observation):
            self._candidates.observe(given)
        elif isinstance(given, Supervision):
            asked = given.detect_threshold
            if asked is None or is_safe_at(self.rules, self._settings, asked):
                world.detect_override = asked
        seen = self._candidates.seen if world.fresh else {}
        self._facts, self._doubts, self._fired = world.facts(), world.reliability.reasons, []
        self._facts["candidates"] = sum(c.score > self._settings.alert_threshold for c in seen)
        return seen

    def _follow_pilot(self) -> None:
        for event in PILOT_EVENTS:
            case = self._duty.target or Case()
            before = self._duty.situation(case)
            facts = {**self._facts, **before._asdict(), "event": event}
            if holds(OCCURS[event], facts):
                rules = sorted(self.rules.fired(facts), key=lambda r: not moves(before, r.acts))
                self._duty.move(case, before, event, rules)
                for rule in rules:
                    self._notices.forget(rule)
                    self._tell(rule, facts, self._world.authority.reason)

    def _judge_drone(self) -> None:
        """Fire the rules that have no event: first those that lower autonomy, then the rest."""
        facts = {**self._facts, **self._duty.situation(Case())._asdict(), "event": Event.ALWAYS}
        rules = self.rules.fired(facts)
        if cautious := [rule for rule in rules if CAUTIONS.keys() & rule.acts]:
            for rule in cautious:
                self._tell(rule, facts)
                self._facts.update((CAUTIONS[act], True) for act in rule.acts if act in CAUTIONS)
                if Act.DISTRUST in rule.acts:
                    self._doubts += (wording.doubt(rule, facts),)
            facts = {**facts, **self._facts}
            rules = [rule for rule in self.rules.fired(facts) if not CAUTIONS.keys() & rule.acts]
        for rule in rules:
            self._tell(rule, facts)
        self._notices.expire(self._world.clock_s)

    def _tell(self, rule: Rule, facts: Facts, detail: str = "") -> None:
        reason = wording.reason_about_drone(rule, facts, self._doubts, detail)
        if notice := self._notices.hold(rule, reason, self._world.clock_s):
            self._fired.append(wording.Firing(rule, notice, facts, self._duty.mode, reason))

    def _obey(self, answer: Answer, case: Case) -> str:
        already = len(self._fired)
        self._occur(Event[answer.verdict.name], case, answer)
        return " ".join(firing.reason for firing in self._fired[already:])

    def _occur(self, event: Event, case: Case, answer: Answer | None = None) -> None:
        """Fire the rules of an event, if it occurs. One that moves nothing fires once a case."""
        before = self._duty.situation(case)
        facts = {**self._facts, **before._asdict(), **self._candidates.facts(case, self._facts)}
        facts.update(event=event, time_is_up=self._duty.time_is_up)
        if not holds(OCCURS[event], facts):
            return
        rules = [
            rule
            for rule in self.rules.fired(facts)
            if answer or rule.name not in case.fired or moves(before, rule.acts)
        ]
        if not rules:
            return
        if answer:
            case.hear(answer.verdict)
            self._candidates.look_alikes.learn(case, answer.verdict, self._world.clock_s)
        rules.sort(key=lambda rule: not moves(before, rule.acts))
        self._duty.move(case, before, event, rules)
        reasons = {}
        for rule in rules:
            reason = wording.reason_about_case(rule, facts, case, self._doubts, self._world.clock_s)
            reasons[rule], logged = reason, reason + wording.postscript(case, answer)
            self._fired.append(wording.Firing(rule, case, facts, self._duty.mode, logged))
        # The rule that raises the highest alert has the last word in it.
        for rule in sorted(rules, key=lambda rule: rule.priority.rank if rule.priority else -1):
            self._act(rule, case, reasons[rule])

    def _act(self, rule: Rule, case: Case, reason: str) -> None:
        """Do what a rule says besides moving."""
        case.fired.add(rule.name)
        for act in rule.acts:
            if act is Act.SEND_PICTURES:
                case.add_pictures()
            elif act is Act.REMEMBER:
                self._candidates.rejected.remember(case, self._world.clock_s)
            elif act is Act.CLOSE:
                case.asked = Asked.CLOSED
            elif act in PASSINGS:
                self._candidates.pass_over(PASSINGS[act])
        if rule.priority:
            case.ask(rule.name, rule.priority, self._world.clock_s)
        if case.asked is Asked.OPEN:
            case.reason = reason
        self._alerts.note(case)

    def _state(self) -> State:
        world, duty, target, facts = self._world, self._duty, self._duty.target, self._facts
        return State(
            stamp_s=world.now_s,
            mode=duty.mode,
            rule=duty.rule,
            target=target.sighting if target else None,
            target_alert=target.alert.id if target and target.alert else None,
            provisional=duty.provisional,
            level=facts["level"],
            loss_of_reliability=facts["loss_of_reliability"],
            reasons=self._doubts,
            operator_connected=facts["operator_connected"],
            detect_threshold=facts["detect_threshold"],
            always_ask=facts["told_to_ask"],
            position=world.fresh.pose.position if world.fresh else None,
            target_place=target.place_at(world.clock_s) if target else None,
        )
