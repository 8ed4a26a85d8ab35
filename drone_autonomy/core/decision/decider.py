"""Executes the rule file: one input in, the decisions, alerts and command that it causes out."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from drone_autonomy.core.decision import wording
from drone_autonomy.core.decision.alerts import Alerts
from drone_autonomy.core.decision.answers import Answers
from drone_autonomy.core.decision.candidates import VisibleTargets
from drone_autonomy.core.decision.input_state import InputState
from drone_autonomy.core.decision.mode_controller import ModeController
from drone_autonomy.core.decision.notices import Notices
from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.rules.conditions import Facts, any_of, holds
from drone_autonomy.core.rules.loading import load_rules, override_fault
from drone_autonomy.core.rules.machine import (
    CAUTIONS,
    PILOT_EVENTS,
    STAGE_OF_OTHERS,
    TARGET_EVENTS,
    Act,
    Asked,
    Event,
    Situation,
    moves,
)
from drone_autonomy.core.rules.rule_book import Rule
from drone_autonomy.core.rules.vocabulary import OCCURS, Recency
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.clock import jumped_back
from drone_autonomy.core.types.decisions import (
    Alert,
    Answer,
    Input,
    Outcome,
    Receipt,
    State,
    Supervision,
)
from drone_autonomy.core.types.observations import Observation

_ANY_TARGET_EVENT = any_of(*(OCCURS[event] for event in TARGET_EVENTS))


@dataclass
class _Assessment:
    """One camera's facts about the drone, with the cautions that rules have added in this step."""

    facts: dict[str, Any]
    doubts: tuple[str, ...]
    causes: tuple[str, ...]
    distrusted_by: str = ""


class Decider:
    """The state machine. It reads no clock, so the same inputs always make the same decisions.

    `flight` prefixes the ids of new alerts. `alerts` and `orders` are those from before a restart.
    `rules_text` stands in for the rule file, to replay a flight under the rules that it flew with.
    `cameras` names those that are expected besides the first, so that their silence is told.
    """

    def __init__(
        self,
        settings: DecisionSettings,
        flight: str = "",
        alerts: Iterable[Alert] = (),
        rules_text: str | None = None,
        *,
        orders: Supervision | None = None,
        cameras: Iterable[str] = (),
    ) -> None:
        self.rules = load_rules(settings, rules_text)
        self._settings = settings
        self._inputs = InputState(settings, cameras, orders)
        self._alerts = Alerts(settings, self._inputs, flight, alerts)
        self._answers = Answers(self._alerts)
        self._notices = Notices(self._alerts)
        self._candidates = VisibleTargets(settings, self._inputs, self._alerts.targets)
        self._modes = ModeController(settings, self._inputs, self._alerts)
        self._take_threshold(orders.detect_threshold if orders else None)
        # Of the current step.
        self._assessments: dict[str, _Assessment] = {}
        self._fired: list[wording.Firing] = []

    @property
    def alerts(self) -> tuple[Alert, ...]:
        """The current revision of every alert that the drone has sent and holds, open or closed."""
        return tuple(each.alert for each in self._alerts.sent.values() if each.alert)

    def step(self, now_s: float, given: Input) -> Outcome:
        """Take one input. The drone comes first, then its target, an answer, and candidates."""
        modes, told = self._modes, self._read(now_s, given)
        self._follow_pilot()
        self._judge_drone()
        if modes.target and holds(_ANY_TARGET_EVENT, self._facts(modes.target)[1]):
            for event in TARGET_EVENTS:
                if modes.target:
                    self._occur(event, modes.target)
        receipt = self._answers.take(given, self._obey) if isinstance(given, Answer) else None
        for candidate in modes.queued:
            self._occur(Event.TURN, candidate)
        for candidate in sorted(told, key=lambda candidate: candidate is not modes.target):
            self._occur(Event.SEEN, candidate)
        self._alerts.review(told)
        own = self._assessments[given.camera_name] if isinstance(given, Observation) else None
        return self._outcome(receipt, own.distrusted_by if own else "")

    def finish(self) -> Outcome:
        """End a recording: give the alerts that were waiting, and each person's last place."""
        self._read(self._inputs.now_s, None)
        self._alerts.finish()
        return self._outcome()

    def new_scene(self) -> None:
        """Go back to searching between unrelated photos. The alerts stay."""
        self._modes.leave([self._modes.target, *self._modes.queued])
        self._candidates.clear()
        self._notices.clear()
        self._inputs.finish_starting()
        self._alerts.elapse(math.inf)

    def _read(self, now_s: float, given: Input | None) -> list[Target]:
        """Turn an input into facts, and give the candidates that it tells of."""
        inputs, modes = self._inputs, self._modes
        if modes.waiting_for and jumped_back(now_s, inputs.now_s):
            self._alerts.note(modes.waiting_for)  # its deadline is on the clock that has jumped
        elapsed_s = inputs.advance_to(now_s)
        self._alerts.elapse(elapsed_s)
        if modes.target:
            modes.target.held_s += elapsed_s
        if given:
            inputs.on_input(given)
        if isinstance(given, Supervision):
            self._take_threshold(given.detect_threshold)
            self._join(given.search)
        told = self._candidates.observe(given) if isinstance(given, Observation) else []
        self._fired = []
        for name in inputs.cameras:
            facts = inputs.facts(name) | {"candidates": self._candidates.count(name)}
            trust = inputs.reliability(name)
            self._assessments[name] = _Assessment(
                facts, trust.reasons, trust.causes or trust.reasons
            )
        return told

    def _take_threshold(self, asked: float | None) -> None:
        fault = "" if asked is None else override_fault(self.rules, self._settings, asked)
        self._refusals = (f"The operator's threshold is refused: {fault}.",) if fault else ()
        if not fault:
            self._inputs.detect_override = asked

    def _join(self, search: str) -> None:
        """Forget all that is of another search. Whoever is still in view is new to this one."""
        if search and (left := self._alerts.join(search)):
            self._modes.leave(left)
            self._alerts.forget(left)
            self._notices = Notices(self._alerts)
            for candidate in left:
                self._candidates.supersede(candidate)
            self._candidates.recall(self._alerts.targets)

    def _assessment(self, candidate: Target | None) -> _Assessment:
        """Judge a candidate by its own camera, and the drone by the camera that sees best."""
        own = self._assessments.get(candidate.camera_name) if candidate else None
        return own or min(
            self._assessments.values(),
            key=lambda each: (each.facts["loss_of_reliability"], each.facts["stale"]),
        )

    def _follow_pilot(self) -> None:
        for event in PILOT_EVENTS:
            candidate, drone = self._modes.target or Target(), self._assessment(self._modes.target)
            before = self._modes.situation(candidate)
            facts = {**drone.facts, **before._asdict(), "event": event}
            if holds(OCCURS[event], facts):
                rules = sorted(self.rules.fired(facts), key=lambda r: not moves(before, r.acts))
                self._modes.move(candidate, before, event, rules)
                for rule in rules:
                    self._notices.forget(rule)
                    notice = wording.notice(
                        rule, facts, drone.doubts, drone.causes, self._inputs.authority.reason
                    )
                    self._tell(rule, notice)

    def _judge_drone(self) -> None:
        """Fire the rules that have no event, for each camera that has begun."""
        holding: dict[Rule, dict[str, wording.Notice]] = {}
        for name, drone in self._assessments.items():
            if self._inputs.cameras[name].observation or not drone.facts["starting"]:
                for rule, notice in self._notices_of(drone):
                    holding.setdefault(rule, {})[name] = notice
        for rule, notices in holding.items():
            if len(notices) == len(self._assessments):
                self._tell(rule, notices[""])
            else:
                for name, notice in notices.items():
                    self._tell(rule, notice.of_camera(name))
        self._notices.expire(self._inputs.clock_s)

    def _notices_of(self, drone: _Assessment) -> Iterable[tuple[Rule, wording.Notice]]:
        """Give the rules that hold: first those that lower autonomy, and then the rest."""
        facts = {**drone.facts, **self._modes.situation(Target())._asdict(), "event": Event.ALWAYS}
        rules = self.rules.fired(facts)
        if cautious := [rule for rule in rules if CAUTIONS.keys() & rule.acts]:
            for rule in cautious:
                yield rule, wording.notice(rule, facts, drone.doubts, drone.causes)
                drone.facts.update((CAUTIONS[act], True) for act in rule.acts if act in CAUTIONS)
                if Act.DISTRUST in rule.acts:
                    drone.doubts += (wording.doubt(rule, facts),)
                    drone.causes += (rule.name,)
                    drone.distrusted_by = rule.name
            facts = {**facts, **drone.facts}
            rules = [rule for rule in self.rules.fired(facts) if not CAUTIONS.keys() & rule.acts]
        for rule in rules:
            yield rule, wording.notice(rule, facts, drone.doubts, drone.causes)

    def _tell(self, rule: Rule, notice: wording.Notice) -> None:
        if about := self._notices.hold(rule, notice, self._inputs.clock_s):
            firing = wording.Firing(rule, about, notice.facts, self._modes.mode, notice.reason)
            self._fired.append(firing)

    def _obey(self, answer: Answer, candidate: Target) -> str:
        already = len(self._fired)
        self._occur(Event[answer.verdict.name], candidate, answer)
        if (new := self._candidates.unless_outgrown(candidate)) is not candidate:
            self._occur(Event.SEEN, new)
        return " ".join(firing.reason for firing in self._fired[already:])

    def _facts(self, candidate: Target) -> tuple[Situation, dict[str, Any]]:
        situation, drone = self._modes.situation(candidate), self._assessment(candidate)
        own = self._candidates.facts(candidate)
        time_is_up = self._modes.time_is_up
        return situation, {**drone.facts, **situation._asdict(), **own, "time_is_up": time_is_up}

    def _occur(self, event: Event, candidate: Target, answer: Answer | None = None) -> None:
        """Fire the rules of an event, if it occurs. One that moves nothing fires once a target."""
        before, facts = self._facts(candidate)
        facts.update(event=event, late=event is Event.SEEN and facts["view"] is not Recency.SEEN)
        if not holds(OCCURS[event], facts):
            return
        cautious = self.rules.fired(facts, Event.JUDGED)
        facts["told_to_ask"] |= bool(cautious)
        rules = [
            rule
            for rule in self.rules.fired(facts)
            if answer or rule.name not in candidate.fired or moves(before, rule.acts)
        ]
        if rules:
            if answer:
                candidate.on_answer(answer)
                self._candidates.rejected.forget(candidate)
                self._candidates.look_alikes.learn(candidate, answer.verdict, self._inputs.clock_s)
            rules.sort(key=lambda rule: not moves(before, rule.acts))
            self._modes.move(candidate, before, event, rules)
            rules += (rule for rule in cautious if rule.name not in candidate.fired)
            self._carry_out(rules, candidate, facts, answer)

    def _carry_out(
        self, rules: Sequence[Rule], candidate: Target, facts: Facts, answer: Answer | None
    ) -> None:
        """Do what some rules say besides moving."""
        inputs, doubts = self._inputs, self._assessment(candidate).doubts
        reasons = {}
        for rule in rules:
            reason = wording.reason_about_candidate(rule, facts, candidate, doubts, inputs)
            reasons[rule], logged = reason, reason + wording.log_suffix(candidate, answer)
            self._fired.append(wording.Firing(rule, candidate, facts, self._modes.mode, logged))
        # The rule that raises the highest alert has the last word in it.
        for rule in sorted(rules, key=lambda rule: rule.priority.rank if rule.priority else -1):
            candidate.fired.add(rule.name)
            for act in rule.acts:
                if act is Act.SEND_PICTURES:
                    candidate.add_pictures()
                elif act is Act.REMEMBER:
                    self._candidates.rejected.remember(candidate, inputs.clock_s)
                elif act is Act.CLOSE:
                    candidate.asked = Asked.CLOSED
                elif act in STAGE_OF_OTHERS:
                    self._candidates.pass_over(STAGE_OF_OTHERS[act])
            if rule.priority:
                candidate.ask(rule.name, rule.priority, inputs.clock_s)
            if candidate.asked is Asked.OPEN:
                candidate.reason = reasons[rule]
        self._alerts.note(candidate)

    def _outcome(self, receipt: Receipt | None = None, distrusted_by: str = "") -> Outcome:
        inputs, modes, target = self._inputs, self._modes, self._modes.target
        alerts, held = self._alerts.send(target, awaited=modes.waiting_for is not None)
        if alerts or held:
            self._candidates.forget(self._alerts.trim(keep=self._candidates.remembered))
        drone = self._assessment(target)
        state = State(
            stamp_s=inputs.now_s,
            mode=modes.mode,
            rule=modes.rule,
            target=target.sighting if target else None,
            target_alert=target.alert.id if target and target.alert else None,
            provisional=modes.provisional,
            level=drone.facts["level"],
            loss_of_reliability=drone.facts["loss_of_reliability"],
            reasons=drone.doubts,
            operator_connected=drone.facts["operator_connected"],
            detect_threshold=inputs.detect_threshold,
            always_ask=drone.facts["told_to_ask"],
            position=inputs.position,
            target_place=target.place_at(inputs.now_s, inputs.clock_s) if target else None,
            search=inputs.supervision.search,
            alert_threshold=self._settings.alert_threshold,
            warnings=inputs.warnings + self._refusals,
        )
        is_seen = target is not None and self._candidates.view(target) is Recency.SEEN
        decisions = tuple(firing.decision(inputs.now_s) for firing in self._fired)
        command = modes.command(target_is_seen=is_seen)
        return Outcome(
            state, command, decisions, tuple(alerts), receipt, tuple(held), distrusted_by
        )
