"""What the drone last heard from each source, as facts. Silence lowers its autonomy."""

import math
from typing import Any

from drone_autonomy.core.rules.rule_book import thresholds_of
from drone_autonomy.core.rules.vocabulary import WEATHER
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Authority, Input, Supervision, Tick
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.core.types.reliability import Reliability


class InputState:
    """The latest of each input, and a clock that never runs backwards."""

    def __init__(self, settings: DecisionSettings) -> None:
        self.now_s = -math.inf
        """The shell's clock, for stamps."""
        self.clock_s = -math.inf
        """The shell's clock with its jumps back taken out, for timers."""
        self.observation: Observation | None = None
        self.supervision = Supervision(attended=False)
        self.authority = Authority(manual=False)
        self.detect_override: float | None = None
        self._settings = settings
        self._observed_s = self._supervised_s = -math.inf
        self._started_by_s = math.inf
        self._camera_fault = ""

    def advance_to(self, now_s: float) -> float:
        """Set the clocks, and return how much time has passed."""
        if self.now_s == -math.inf:
            self.now_s = self.clock_s = now_s if math.isfinite(now_s) else 0.0
            self._started_by_s = min(self._started_by_s, self.clock_s + self._settings.startup_s)
        if not math.isfinite(now_s):
            return 0.0
        elapsed_s = max(now_s - self.now_s, 0.0)
        self.clock_s = max(self.clock_s, now_s + (self.clock_s - self.now_s))
        self.now_s = now_s
        return elapsed_s

    def on_input(self, given: Input) -> None:
        if isinstance(given, Observation):
            if not given.reliability.loss_of_reliability:
                self.finish_starting()
            elif self.observation is None and self.clock_s < self._started_by_s:
                self._started_by_s = self.clock_s + self._settings.startup_s
            self.observation, self._observed_s, self._camera_fault = given, self.clock_s, ""
        elif isinstance(given, Supervision):
            self.supervision, self._supervised_s = given, self.clock_s
        elif isinstance(given, Authority):
            self.authority = given
        elif isinstance(given, Tick):
            self._camera_fault = given.camera_fault

    def finish_starting(self) -> None:
        self._started_by_s = -math.inf

    @property
    def fresh(self) -> Observation | None:
        """The newest observation, unless it is stale."""
        is_stale = self.clock_s - self._observed_s > self._settings.stale_after_s
        return None if is_stale else self.observation

    @property
    def reliability(self) -> Reliability:
        if fresh := self.fresh:
            return fresh.reliability
        silence = self._camera_fault or "perception is silent"
        return Reliability(reasons=(silence,), causes=(silence,))

    def facts(self) -> dict[str, Any]:
        fresh, reliability, supervision = self.fresh, self.reliability, self.supervision
        linked = self.clock_s - self._supervised_s <= self._settings.operator_timeout_s
        detect = self.detect_override
        if detect is not None and not linked:
            # A bolder threshold was given by somebody who was watching.
            detect = max(detect, self._settings.detect_threshold)
        height_m = fresh.pose.height_agl_m if fresh else None
        covariates = {covariate.name: covariate.value for covariate in reliability.covariates}
        return {
            **thresholds_of(self._settings, detect),
            **{tag: covariates.get(tag, math.nan) for tag in WEATHER},
            "stale": fresh is None,
            "starting": self.clock_s < self._started_by_s,
            "loss_of_reliability": bool(reliability.loss_of_reliability),
            "level": reliability.level,
            "uncertainty": reliability.uncertainty,
            "coverage": reliability.coverage,
            "expected_recall": reliability.expected_recall,
            "height_agl_m": math.nan if height_m is None else height_m,
            "operator_connected": linked and supervision.attended,
            "saturated": linked and supervision.saturated,
            "told_to_ask": supervision.always_ask,
            "pilot_flies": self.authority.manual,
        }
