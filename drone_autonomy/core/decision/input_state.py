"""What the drone last heard from each source, as facts. Silence lowers its autonomy."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from drone_autonomy.core.rules.rule_book import thresholds_of
from drone_autonomy.core.rules.vocabulary import WEATHER
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Answer, Authority, Input, Supervision, Tick
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.core.types.reliability import Reliability

_COVARIATE_STATES = {"over_water": "terrain_water", "at_night": "night"}
"""Each is so where its covariate is above a half, and unknown where a frame has none."""


@dataclass
class _CameraState:
    """The newest of one camera's frames."""

    observation: Observation | None = None
    observed_s: float = -math.inf
    age_s: float = 0.0
    """How old it was when it arrived."""
    starting: bool = True
    started_s: float | None = None
    fault: str = ""


class InputState:
    """The latest of each input, and a clock that never runs backwards."""

    def __init__(
        self, settings: DecisionSettings, cameras: Iterable[str], orders: Supervision | None
    ) -> None:
        self.now_s = -math.inf
        """The shell's clock, for stamps."""
        self.clock_s = -math.inf
        """The shell's clock with its jumps back taken out, for timers."""
        self.cameras = {name: _CameraState() for name in ("", *cameras)}
        self.supervision = orders or Supervision(attended=False)
        self.authority = Authority(manual=False)
        self.detect_override: float | None = None
        self._settings = settings
        self._began_s = self._supervised_s = self._spoken_to_s = -math.inf
        self._warnings: tuple[str, ...] = ()

    def advance_to(self, now_s: float) -> float:
        """Set the clocks, and return how much time has passed."""
        if self.now_s == -math.inf:
            self.now_s = self.clock_s = now_s if math.isfinite(now_s) else 0.0
            self._began_s = self._spoken_to_s = self.clock_s
        if not math.isfinite(now_s):
            return 0.0
        elapsed_s = max(now_s - self.now_s, 0.0)
        self.clock_s = max(self.clock_s, now_s + (self.clock_s - self.now_s))
        self.now_s = now_s
        return elapsed_s

    def on_input(self, given: Input) -> None:
        if isinstance(given, Observation):
            camera = self.cameras.setdefault(given.camera_name, _CameraState())
            if camera.observation is None and self._is_starting(camera):
                camera.started_s = self.clock_s
            camera.starting &= given.reliability.loss_of_reliability
            camera.observation, camera.observed_s, camera.fault = given, self.clock_s, ""
            camera.age_s = self.now_s - given.stamp_s
        elif isinstance(given, Supervision):
            self.supervision = given
            self._supervised_s = self._spoken_to_s = self.clock_s
        elif isinstance(given, Answer):
            self._spoken_to_s = self.clock_s
        elif isinstance(given, Authority):
            self.authority = given
        elif isinstance(given, Tick):
            self._warnings = given.warnings
            for camera in self.cameras.values():
                camera.fault = given.camera_fault

    def finish_starting(self) -> None:
        for camera in self.cameras.values():
            camera.starting = False

    def fresh(self, camera_name: str) -> Observation | None:
        """Give a camera's newest observation, unless it came long ago or was old when it came."""
        camera = self.cameras.get(camera_name)
        if camera is None or self._is_silent(camera):
            return None
        return camera.observation if abs(camera.age_s) <= self._settings.max_frame_age_s else None

    def reliability(self, camera_name: str) -> Reliability:
        if fresh := self.fresh(camera_name):
            return fresh.reliability
        camera = self.cameras[camera_name]
        if self._is_silent(camera):
            silence = camera.fault or "perception is silent"
            return Reliability(reasons=(silence,), causes=(silence,))
        reason = (
            f"its pictures are stamped {abs(camera.age_s):.0f} s from now, so the camera lags or "
            "keeps another clock"
        )
        return Reliability(reasons=(reason,), causes=("old pictures",))

    @property
    def position(self) -> LatLon | None:
        fresh = filter(None, map(self.fresh, self.cameras))
        return next((each.pose.position for each in fresh if each.pose.position), None)

    @property
    def linked(self) -> bool:
        return self.clock_s - self._supervised_s <= self._settings.operator_timeout_s

    @property
    def detect_threshold(self) -> float:
        """The one in force. A bolder one than the drone's own lasts only while somebody watches."""
        own, asked = self._settings.detect_threshold, self.detect_override
        return own if asked is None else asked if self.linked else max(asked, own)

    @property
    def warnings(self) -> tuple[str, ...]:
        seen = (each.observation for each in self.cameras.values() if each.observation)
        return (*self._warnings, *(warning for each in seen for warning in each.warnings))

    def facts(self, camera_name: str) -> dict[str, Any]:
        """Give the facts about the drone, as one camera has them."""
        fresh, reliability = self.fresh(camera_name), self.reliability(camera_name)
        linked, supervision = self.linked, self.supervision
        height_m = fresh.pose.height_agl_m if fresh else None
        covariates = {covariate.name: covariate.value for covariate in reliability.covariates}
        shares = {fact: covariates.get(name, math.nan) for fact, name in _COVARIATE_STATES.items()}
        return {
            **thresholds_of(self._settings, self.detect_threshold),
            **{tag: covariates.get(tag, math.nan) for tag in WEATHER},
            **{
                fact: math.nan if math.isnan(share) else bool(share > 0.5)
                for fact, share in shares.items()
            },
            "stale": fresh is None,
            "starting": self._is_starting(self.cameras[camera_name]),
            "loss_of_reliability": bool(reliability.loss_of_reliability),
            "level": reliability.level,
            "uncertainty": reliability.uncertainty,
            "coverage": reliability.coverage,
            "expected_recall": reliability.expected_recall,
            "height_agl_m": math.nan if height_m is None else height_m,
            "operator_connected": linked and supervision.attended,
            "saturated": linked and supervision.saturated,
            "unlinked_too_long": self.clock_s - self._spoken_to_s >= self._settings.max_unlinked_s,
            "told_to_ask": supervision.always_ask,
            "pilot_flies": self.authority.manual,
        }

    def _is_silent(self, camera: _CameraState) -> bool:
        return self.clock_s - camera.observed_s > self._settings.stale_after_s

    def _is_starting(self, camera: _CameraState) -> bool:
        """Allow `startup_s` for the first frame, and as long again for the first trusted one."""
        since_s = self._began_s if camera.started_s is None else camera.started_s
        return camera.starting and self.clock_s < since_s + self._settings.startup_s
