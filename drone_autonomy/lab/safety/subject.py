"""The one set-up that a safety case is about, and whether a file of evidence is about it too."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from drone_autonomy.core.detection.bundle import sha256
from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.rules.loading import check_rules, read_rules, rules_path
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.core.settings.loading import flatten
from drone_autonomy.lab.safety.counts import Counts, shaping
from drone_autonomy.lab.safety.exhibits import read_evidence
from drone_autonomy.lab.safety.findings import NoEvidenceError
from drone_autonomy.lab.safety.reach import Reach, reach_of
from drone_autonomy.lab.tuning.results import TuneResult

_PATHS = ("detector.bundle", "decision.rules")
"""What these name is hashed by its content, wherever it lies."""
_SHAPE_A_FLIGHT = (
    *("detector.min_score", "detector.max_detections", "detector.verify_per_s", "detector.yolo"),
    *("tracking.", "geo.", "reliability.", "decision."),
)


class Subject:
    """A bundle, settings and a rule file, with the files of evidence at hand."""

    def __init__(self, settings: Settings, evidence: Iterable[Path] = ()) -> None:
        self.pictures, self.flights = read_evidence(evidence)
        self.rules_path = rules_path(settings.decision).expanduser()
        self.rules = read_rules(self.rules_path)
        self.rules_sha256 = sha256(self.rules_path.read_bytes())
        self.report = check_rules(self.rules, settings.decision)
        self.values = {name: v for name, v in flatten(settings).items() if name not in _PATHS}
        self.settings_sha256 = sha256(json.dumps(self.values, sort_keys=True).encode())
        self.settings = settings.model_copy(update={"detector": _on_any_machine(settings.detector)})
        model = PersonDetector(self.settings.detector)
        self.bundle, self.precision = model.bundle, model.runtime.precision

    def require_sound_rules(self) -> None:
        if self.report.findings:
            raise NoEvidenceError("The rule file fails its check, so the drone will not run it.")

    @cached_property
    def reach(self) -> Reach:
        self.require_sound_rules()
        return reach_of(self.rules, self.settings)

    @property
    def unused(self) -> list[str]:
        """Name each of a team's own files that is stale, lest they think that it was weighed."""
        return [
            f"{each.path} is not used: it is for {stale}."
            for exhibits in (self.pictures, self.flights)
            for each in exhibits
            if not each.shipped and (stale := self.staleness(each.content))
        ]

    def staleness(self, evidence: Counts | TuneResult) -> str:
        """Say how the evidence is about something else, or nothing if it is current."""
        if evidence.bundle != self.bundle.digest:
            return f"another bundle, {evidence.bundle[:12]}"
        if evidence.precision != self.precision:
            return f"another precision, {evidence.precision}"
        if isinstance(evidence, Counts):
            return _differences(evidence.settings, shaping(self.settings))
        if evidence.rules_sha256 != sha256(self.rules.text.encode()):
            return "another rule file"
        shaped = {name: v for name, v in self.values.items() if name.startswith(_SHAPE_A_FLIGHT)}
        return _differences(evidence.settings, shaped)


def _on_any_machine(detector: DetectorSettings) -> DetectorSettings:
    """Stand the CPU in for a named GPU, at its precision, so that a desk can argue for a drone."""
    if detector.provider in ("auto", "cpu"):
        return detector
    precision = "float16" if detector.precision == "auto" else detector.precision
    return detector.model_copy(update={"provider": "cpu", "precision": precision})


def _differences(measured: Mapping[str, Any], wanted: Mapping[str, Any]) -> str:
    if wanted.keys() - measured.keys():
        return "an earlier release"
    others = [f"{name}={measured[name]}" for name in wanted if measured[name] != wanted[name]]
    return f"other settings, {', '.join(others)}" if others else ""
