"""What a replay writes as it goes: a line a frame, a line a decision, and the output topics."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import cv2

from drone_autonomy.core.types.decisions import Decision
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.observations import Observation, Sighting
from drone_autonomy.io.bags.writer import BagWriter
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.bags import ROSBAGS
from drone_autonomy.io.messages.records import ReliabilityStamped
from drone_autonomy.io.overlay import draw_overlay
from drone_autonomy.reports.destination import EVENTS, FRAMES
from drone_autonomy.reports.sorties import ReplayedSortie
from drone_autonomy.reports.step import Step

FORMAT_VERSION = 1
"""Of `summary.json` and of each line. A new key does not change it."""
OVERLAY_PERIOD_S = 1.0
_OVERLAY_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 75)


class Logs:
    """One sortie's logs, which `files` closes. Lines are whole, so a kill leaves them readable."""

    def __init__(self, folder: Path, sortie: ReplayedSortie, index: int, files: ExitStack) -> None:
        self._frames = files.enter_context((folder / FRAMES).open("a", 1, "utf-8"))
        self._events = files.enter_context((folder / EVENTS).open("a", 1, "utf-8"))
        self._bag = files.enter_context(BagWriter(folder / sortie.bag))
        self._sortie = {"sortie": sortie.number}
        self._index = index
        self._overlay_s = -OVERLAY_PERIOD_S

    def add(self, step: Step) -> None:
        now_s, outcome = step.now_s, step.outcome
        if step.observation:
            self._add_frame(step, step.observation)
        for decision in outcome.decisions:
            self._events.write(json.dumps(_event_line(decision, step.file) | self._sortie) + "\n")
            self._bag.write(topics.DECISIONS, now_s, decision)
        for alert in outcome.alerts:
            self._bag.write(topics.ALERTS, now_s, alert)
        self._bag.write(topics.STATE, now_s, outcome.state)
        if outcome.command:
            self._bag.write(topics.FLIGHT_COMMAND, now_s, outcome.command)

    def _add_frame(self, step: Step, seen: Observation) -> None:
        self._frames.write(json.dumps(_frame_line(self._index, step, seen) | self._sortie) + "\n")
        self._index += 1
        self._bag.write(topics.DETECTIONS, step.now_s, seen)
        judged = ReliabilityStamped(seen.stamp_s, seen.reliability)
        self._bag.write(topics.RELIABILITY, step.now_s, judged)
        if step.shot and abs(step.now_s - self._overlay_s) >= OVERLAY_PERIOD_S:
            self._overlay_s = step.now_s
            overlay = draw_overlay(step.shot.frame.image, seen, step.outcome.state)
            jpeg = cv2.imencode(".jpg", overlay, _OVERLAY_JPEG)[1].tobytes()
            self._bag.write(topics.OVERLAY, step.now_s, ROSBAGS.jpeg(seen.stamp_s, jpeg))


def trim_logs(folder: Path, sorties: Sequence[ReplayedSortie]) -> None:
    """Drop the lines that the record does not count, which a crash or a first try left."""
    frames = {sortie.number: sortie.totals.frames for sortie in sorties}
    events = {sortie.number: sortie.totals.rules.total() for sortie in sorties}
    for name, left in ((FRAMES, frames), (EVENTS, events)):
        path, trimmed, index = folder / name, folder / f".{name}", 0
        path.touch()
        with path.open("rb") as lines, trimmed.open("w", encoding="utf-8") as kept:
            for text in lines:
                try:
                    line = json.loads(text)
                except ValueError:
                    continue
                if left.get(line["sortie"], 0) > 0:
                    left[line["sortie"]] -= 1
                    kept.write(
                        json.dumps(line | {"index": index} if name == FRAMES else line) + "\n"
                    )
                    index += 1
        trimmed.replace(path)


def _frame_line(index: int, step: Step, seen: Observation) -> dict[str, Any]:
    reliability = seen.reliability
    return {
        "index": index,
        "stamp": seen.stamp_s,
        "file": step.file,
        "position": seen.pose.position,
        "size": (seen.width, seen.height),
        "detections": [_detection(each) for each in seen.detections],
        "sightings": [_sighting(s) for s in seen.sightings if s.last_seen_s == seen.stamp_s],
        "uncertainty": _rounded(reliability.uncertainty),
        "level": reliability.level.value,
        "coverage": _rounded(reliability.coverage),
        "expected_recall": _rounded(reliability.expected_recall),
        "loss_of_reliability": bool(reliability.loss_of_reliability),
        "reasons": reliability.reasons,
        "covariates": {each.name: _rounded(each.value) for each in reliability.covariates},
        "mode": step.outcome.state.mode.value,
        "format_version": FORMAT_VERSION,
    }


def _detection(detection: Detection) -> dict[str, Any]:
    return {
        "box": [_rounded(side, 2) for side in detection.box],
        "score": _rounded(detection.score),
        "epistemic": _rounded(detection.epistemic),
        "aleatoric": _rounded(detection.aleatoric),
        "box_sigma": [_rounded(sigma, 3) for sigma in detection.box_sigma],
        "track": detection.track,
        "posture": detection.posture.value,
    }


def _sighting(sighting: Sighting) -> dict[str, Any]:
    place = sighting.place
    return {
        "id": sighting.id,
        "score": _rounded(sighting.score),
        "posture": sighting.posture.value,
        "position": place and place.position,
        "error_m": place and _rounded(place.error_m, 1),
    }


def _event_line(decision: Decision, file: str | None) -> dict[str, Any]:
    return {
        "stamp": decision.stamp_s,
        "rule": decision.rule,
        "priority": decision.priority and decision.priority.value,
        "sighting": decision.sighting,
        "mode": decision.mode.value,
        "alert": decision.alert,
        "reason": decision.reason,
        "readings": {reading.name: reading.value for reading in decision.readings},
        "file": file,
        "format_version": FORMAT_VERSION,
    }


def _rounded(value: float, digits: int = 5) -> float:
    return round(float(value), digits)
