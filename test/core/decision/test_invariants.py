"""Random flights of the real decider, held to the invariants from the outside."""

from hypothesis import given, settings
from hypothesis import strategies as st

from drone_autonomy.core.rules.loading import check_rules
from drone_autonomy.core.types.decisions import (
    Action,
    Answer,
    Authority,
    Mode,
    Supervision,
    Verdict,
)
from drone_autonomy.core.types.observations import Observation
from test.core.decision import helpers
from test.core.decision.helpers import CLEAR, SNOW, Flight, place

TIMES = {"answer_timeout_s": 2, "max_unconfirmed_s": 6, "imagery_s": 1, "reacquire_s": 2}
WAITS = {Mode.AWAITING_OPERATOR: 2, Mode.GATHERING_IMAGERY: 1, Mode.REACQUIRING: 2}

scores = st.dictionaries(st.integers(1, 3), st.sampled_from([0.2, 0.35, 0.5, 0.8, 0.85, 0.99]))
frames = st.tuples(
    st.just("see"), scores, st.sampled_from([CLEAR, SNOW]), st.sampled_from([0.25, 1, 3])
)
answers = st.tuples(st.just("say"), st.integers(0, 5), st.sampled_from(Verdict))
orders = st.tuples(
    st.just("order"), st.booleans(), st.booleans(), st.sets(st.integers(1, 4), max_size=1)
)
happenings = st.one_of(
    *(frames, frames.map(tuple), answers, answers.map(tuple), orders),
    st.tuples(st.just("tick"), st.sampled_from([0.1, 1, 5, -50])),
    st.tuples(st.just("fly"), st.sampled_from([False, False, True])),
    st.tuples(st.just("restart_perception")),
)


class WatchedFlight(Flight):
    """Keeps its own account of what went in, and checks each outcome against it."""

    def __init__(self):
        super().__init__(lost_after_s=1, **TIMES)
        self.places = {1: place(), 2: place(1)}
        self.moves = set(check_rules(self.decider.rules, helpers.settings()).moves)
        self.elapsed_s, self.observed_s, self.changed_s = 0.0, -99.0, 0.0
        self.unreliable, self.manual, self.orders = True, False, Supervision()
        self.confirmed, self.held_s, self.asked_s = set(), {}, {}
        self.rejected = set()
        super().step(Authority(manual=False))

    def say(self, index, verdict):
        names = [*self.alerts, "unknown"]
        self.step(Answer(names[index % len(names)], verdict))

    def order(self, saturated, always_ask, yielded):
        names = tuple(name for name in self.alerts if int(name) in yielded)
        self.step(Supervision(saturated, always_ask, None, names))

    def fly(self, manual):
        self.step(Authority(manual))

    def restart_perception(self):
        self.run += 1

    def step(self, given, after_s=0.0):
        before, alerts = self.state, dict(self.alerts)
        fired = super().step(given, after_s)
        self._account(given, max(after_s, 0), before)
        self._check_autonomy(before)
        self._check_time(before)
        self._check_alerts(given, alerts)
        self._check_against_the_checker(before)
        return fired

    def _account(self, given, after_s, before):
        self.elapsed_s += after_s
        self.held_s[before.target_alert] = self.held_s.get(before.target_alert, 0) + after_s
        self.answered = None
        if isinstance(given, Observation):
            self.observed_s, self.unreliable = self.elapsed_s, given.reliability is SNOW
        elif isinstance(given, Authority):
            self.manual = given.manual
        elif isinstance(given, Supervision):
            self.orders = given
        elif isinstance(given, Answer) and self.outcome.receipt.accepted:
            self.answered, self.held_s[given.alert] = given.alert, 0
            if given.verdict is Verdict.CONFIRM:
                self.confirmed.add(given.alert)
            elif given.verdict is Verdict.REJECT:
                self.confirmed.discard(given.alert)
        for decision in self.outcome.decisions:
            if decision.priority == "high":
                self.asked_s.setdefault(decision.alert, self.elapsed_s)

    def _check_autonomy(self, before):
        state, target = self.state, self.state.target_alert
        stale = self.elapsed_s - self.observed_s > 0.75
        assert state.loss_of_reliability == (stale or self.unreliable)
        assert (self.command is None) == self.manual == (state.mode is Mode.MANUAL)
        assert (target is None) == (state.mode in (Mode.SEARCHING, Mode.MANUAL))
        assert target not in self.orders.yielded_alerts
        if stale and self.command:
            assert state.mode is not Mode.TRACKING
            assert self.command.action in (Action.SEARCH, Action.HOLD)
            assert self.command.place is None
            assert target in (None, before.target_alert, self.answered)
        if state.mode is Mode.TRACKING and target not in self.confirmed:
            assert state.provisional or not state.loss_of_reliability
            if (before.mode, before.target_alert) != (state.mode, target):
                assert not self.orders.always_ask
                if state.provisional and not self.orders.saturated:
                    assert self.elapsed_s - self.asked_s[target] >= 2 - 1e-6
        if before.target_alert in self.confirmed and target != before.target_alert:
            told = self.alerts[before.target_alert].open
            assert self.answered or self.manual or self.orders.yielded_alerts or told

    def _check_time(self, before):
        state, target = self.state, self.state.target_alert
        modes = {before.mode, state.mode, *(decision.mode for decision in self.outcome.decisions)}
        if len(modes) > 1 or before.target_alert != target or self.answered:
            self.changed_s = self.elapsed_s
        assert self.elapsed_s - self.changed_s <= WAITS.get(state.mode, 1e9) + 1e-6
        if target and target not in self.confirmed:
            assert self.held_s.get(target, 0) <= TIMES["max_unconfirmed_s"] + 1e-6

    def _check_alerts(self, given, earlier):
        for alert in self.outcome.alerts:
            old = earlier.get(alert.id)
            assert alert.revision == (old.revision + 1 if old else 1)
            if not alert.open and (old is None or old.open or old.verdict is not alert.verdict):
                assert alert.id == self.answered
                assert given.verdict in (Verdict.CONFIRM, Verdict.REJECT)
        # A sighting has a second alert only after a rejection of the first.
        self.rejected.update(a.id for a in self.outcome.alerts if a.verdict is Verdict.REJECT)
        about = [
            (a.run, a.sighting)
            for a in self.alerts.values()
            if a.sighting is not None and a.id not in self.rejected
        ]
        assert len(about) == len(set(about))
        waiting = {self.state.target_alert} if self.state.mode is Mode.AWAITING_OPERATOR else set()
        assert {
            alert.id for alert in self.alerts.values() if alert.deadline_s is not None
        } == waiting

    def _check_against_the_checker(self, before):
        mode = before.mode
        for decision in self.outcome.decisions:
            assert decision.mode is mode or (mode, decision.mode, decision.rule) in self.moves
            mode = decision.mode
        assert mode is self.state.mode


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(happenings, min_size=15, max_size=60))
def test_random_flights_keep_the_invariants(script):
    flight = WatchedFlight()
    for name, *arguments in script:
        getattr(flight, name)(*arguments)
    flight.fly(manual=False)
    for _ in range(12):
        flight.tick(1)
    assert flight.state.mode is Mode.SEARCHING
