"""Recordings run through the core, as the nodes would have run them in flight."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Input, Tick
from drone_autonomy.io.ahead import ahead
from drone_autonomy.io.messages.records import DecisionInput
from drone_autonomy.io.recording import Dropped, Item, Shot
from drone_autonomy.reports.answers import ScriptedAnswer, ScriptedOperator
from drone_autonomy.reports.step import Step

if TYPE_CHECKING:
    from drone_autonomy.core.pipeline import Detected

TICK_S = 0.1
MOST_TICKS = 6000
"""For one gap. In a longer one they are further apart."""
LONGEST_GAP_S = 86_400
"""More than this is a clock that was set, which one tick stands for."""


class Player(ABC):
    """Turns a recording's items into steps of the rules."""

    def __init__(
        self, settings: Settings, decider: Decider, answers: Sequence[ScriptedAnswer] | None
    ) -> None:
        self.settings = settings
        self._decider = decider
        self._operator = ScriptedOperator(answers or ())

    def prepared(self, items: Iterator[Item]) -> Generator[Item, None, None]:
        """Give each item when it is ready for `play`."""
        yield from items

    @abstractmethod
    def play(self, item: Any) -> Iterator[Step]: ...

    def finish(self) -> Iterable[Step]:
        """Give the steps that follow the last item."""
        return ()

    def facts(self) -> dict[str, Any]:
        """Give what the summary should say of this run."""
        return {"model": None, "same_decisions_as_flight": None}

    def warnings(self) -> list[str]:
        return []

    @property
    def unused_answers(self) -> list[ScriptedAnswer]:
        return self._operator.waiting

    def _give(self, now_s: float, given: Input) -> Iterator[Step]:
        return self._with_answers(Step(now_s, given, self._decider.step(now_s, given)))

    def _with_answers(self, step: Step) -> Iterator[Step]:
        yield step
        for decision in step.outcome.decisions:
            self._operator.on_decision(decision)
        while self._operator.waiting and (
            answer := self._operator.answer(step.now_s, step.outcome.state, self._decider.alerts)
        ):
            step = Step(step.now_s, answer, self._decider.step(step.now_s, answer))
            yield step


class CameraPlayer(Player):
    """Searches pictures. Time ticks on through a gap, so time-outs and staleness fire in it."""

    def __init__(
        self, settings: Settings, answers: Sequence[ScriptedAnswer] | None, *, kind: str
    ) -> None:
        from drone_autonomy.core.pipeline import Pipeline  # a flight recording needs no network

        self._pipeline = Pipeline(settings)
        super().__init__(settings, self._pipeline.decider, answers)
        self._kind = kind
        self._now_s: float | None = None
        self._pending: deque[DecisionInput] = deque()
        self._detected: deque[Detected] = deque()
        self._tick = Tick()
        self._frames = 0
        self._stale_frames = 0

    def prepared(self, items: Iterator[Item]) -> Generator[Item, None, None]:
        """Run the network a frame ahead, unless the next frame has yet to be filmed."""
        searched = items if self._kind == "photos" else map(self._detect, items)
        yield from searched if self._kind in {"photos", "stream"} else ahead(searched, "detect")

    def play(self, item: Item) -> Iterator[Step]:
        if isinstance(item, DecisionInput):
            self._pending.append(item)
            if self._kind == "stream":  # it has stalled, and the next frame may never come
                self._tick = item.input if isinstance(item.input, Tick) else self._tick
                yield from self._wait_until(item.stamp_s)
        elif isinstance(item, Dropped):
            self._tick = Tick(camera_fault=item.reason)
        elif isinstance(item, Shot):
            now_s = item.frame.stamp_s
            if self._kind == "photos":
                observation, outcome = self._pipeline.step_photo(item.frame)
            else:
                waited_s = 0 if self._now_s is None else now_s - self._now_s
                self._frames += 1
                self._stale_frames += waited_s > self.settings.decision.stale_after_s
                yield from self._wait_until(now_s)
                observation, outcome = self._pipeline.step(item.frame, self._detected.popleft())
            yield from self._with_answers(Step(now_s, observation, outcome, item))

    def finish(self) -> Iterable[Step]:
        if self._pending:
            yield from self._wait_until(self._pending[-1].stamp_s)
        if (outcome := self._decider.finish()).alerts:  # those that were held back
            yield from self._with_answers(Step(outcome.state.stamp_s, Tick(), outcome))

    def facts(self) -> dict[str, Any]:
        perception = self._pipeline.perception
        model = {"name": perception.bundle.name, "digest": perception.bundle.digest}
        return super().facts() | {"model": model | {"provider": perception.provider}}

    def warnings(self) -> list[str]:
        warnings = []
        if yolo := self.settings.detector.yolo:
            warnings.append(
                f"the finds are those of {Path(yolo).name}, which is not calibrated, so no ground "
                "counts as searched (run calibrate --yolo)"
            )
        if self._stale_frames > self._frames / 2:
            warnings.append(
                "most frames are further apart than decision.stale_after_s, so perception kept "
                "going stale; raise that setting if the camera is meant to be this slow"
            )
        return warnings

    def _detect(self, item: Item) -> Item:
        if isinstance(item, Shot):
            self._detected.append(self._pipeline.perception.detect(item.frame.image))
        return item

    def _wait_until(self, due_s: float) -> Iterator[Step]:
        """Tick up to a time, and give the recorded inputs on the way."""
        since_s = due_s if self._now_s is None else self._now_s
        gap_s = due_s - since_s
        steps = 2 if gap_s > LONGEST_GAP_S else min(round(gap_s / TICK_S), MOST_TICKS)
        for count in range(1, steps):
            now_s = since_s + gap_s * count / steps
            while self._pending and self._pending[0].stamp_s <= now_s:
                yield from self._give(now_s, self._pending.popleft().input)
            yield from self._give(now_s, self._tick)
        while self._pending:
            yield from self._give(due_s, self._pending.popleft().input)
        self._now_s, self._tick = due_s, Tick()
