"""A recording as frames to learn from, and what the operator said of the sightings in them."""

import math
import re
from collections import defaultdict
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.reliability.camera import CameraFaultDetector
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Verdict
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.io.bags.bag import Bag
from drone_autonomy.io.bags.flight_bag import is_flight_bag
from drone_autonomy.io.opening import ReadOptions, is_bag, open_recording
from drone_autonomy.io.recording import Dropped, Shot
from drone_autonomy.reports.playback import steps_of

SPACING_S = 0.45
"""Frames closer in time than this teach the same."""
JPEG_QUALITY = 97
_JUDGED = Verdict.CONFIRM, Verdict.REJECT

Answered = list[tuple[Box, Verdict]]


class Still(NamedTuple):
    """One frame, with a file name that uploads and URLs leave alone."""

    name: str
    stamp_ms: int
    image: Image


def save_jpeg(image: Image, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].data)
    return path


@dataclass(frozen=True)
class Footage:
    """Anything that `replay` opens. Of a flight recording, the frames that the recorder kept."""

    source: Path
    settings: Settings
    choices: ReadOptions = ReadOptions()
    warnings: set[str] = field(default_factory=set)

    @cached_property
    def is_flight(self) -> bool:
        if not (self.source.exists() and is_bag(self.source)):
            return False
        with Bag(self.source.parent if self.source.name == "metadata.yaml" else self.source) as bag:
            return is_flight_bag(bag)

    def stills(self) -> Generator[Still, None, None]:
        """Yield about two frames a second, and every photo."""
        first_s, last_s, count = math.inf, math.inf, 0
        for frame, file, *_ in self.shots():
            first_s = min(first_s, frame.stamp_s)
            if abs(frame.stamp_s - last_s) >= SPACING_S:
                last_s, count = frame.stamp_s, count + 1
                timed = f"{self.source.resolve().stem[:60]}_{last_s - first_s:.0f}s"
                name = re.sub(r"[^A-Za-z0-9-]+", "_", Path(file).stem[:70] if file else timed)
                yield Still(f"{count:05}_{name}.jpg", round(last_s * 1000), frame.image)
        if not count:
            why = min(self.warnings, default="it is empty")
            raise InputError(f"{self.source} has no usable frame: {why}")

    def sample(self, most: int, folder: Path) -> list[Path]:
        """Save up to `most` stills, evenly spread over a recording whose length is not known."""
        saved, stride = list[Path](), 1
        for index, still in enumerate(self.stills()):
            if index % stride == 0:
                saved.append(save_jpeg(still.image, folder / still.name))
            if len(saved) > most:
                for spare in saved[1::2]:
                    spare.unlink()
                saved, stride = saved[::2], stride * 2
        return saved

    def answered(self, answers: Path | None = None) -> dict[int, Answered]:
        """Return the confirmed and the rejected sightings of each frame, by its `stamp_ms`."""
        if not (answers or self.is_flight):
            return {}
        choices = ReadOptions() if self.is_flight else self.choices
        seen, verdicts = defaultdict(list), {}
        for step in steps_of(self.source, self.settings, choices, answers):
            if frame := step.observation:
                stamp_ms = round(frame.stamp_s * 1000)
                for sighting in frame.sightings:
                    if sighting.last_seen_s == frame.stamp_s:
                        seen[frame.run, sighting.id].append((stamp_ms, sighting.box))
            for alert in step.outcome.alerts:
                if alert.verdict in _JUDGED and alert.sighting is not None:
                    verdicts[alert.run, alert.sighting] = alert.verdict
        answered = defaultdict[int, Answered](list)
        for sighting_key, verdict in verdicts.items():
            for stamp_ms, box in seen[sighting_key]:
                answered[stamp_ms].append((box, verdict))
        return dict(answered)

    def shots(self) -> Iterator[Shot]:
        """Yield every frame that shows something."""
        choices = replace(self.choices, kept_frames=True)
        watch = CameraFaultDetector(frozen_after_s=math.inf)
        with open_recording(self.source, self.settings.geo, choices) as recording:
            for item in recording.items:
                if not isinstance(item, Shot | Dropped):
                    continue
                if fault := item.reason if isinstance(item, Dropped) else watch.fault(item.frame):
                    self.warnings.add(f"left out {item.file or 'frames'}: {fault}")
                elif isinstance(item, Shot):
                    yield item
            self.warnings.update(recording.warnings)
