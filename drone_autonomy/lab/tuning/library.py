"""Runs perception over each flight once, and keeps the results on disk."""

import gzip
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from itertools import product
from pathlib import Path

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from drone_autonomy.core.detection.bundle import sha256
from drone_autonomy.core.detection.layout import BLIND_BELOW
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.frames import Frame, Image
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.io.opening import ReadOptions, is_bag, open_recording
from drone_autonomy.io.recording import Dropped, Shot
from drone_autonomy.lab.tuning.labels import Labels
from drone_autonomy.lab.tuning.perception_log import PerceptionLog, person_under
from drone_autonomy.sim.sorties import HALF_WIDTH_M, Sortie
from drone_autonomy.sim.world import ORIGIN

FORMAT_VERSION = 1
"""Part of each stored flight's name, as is the release, so an older one is never misread."""
THRESHOLDS = DecisionSettings()
"""Perception always runs under these, so that what is stored serves any sweep."""

Probe = tuple[Image, Image, Sequence[Box]]
"""A picture in clear air, the same in weather, and the people in both."""

_FILE = TypeAdapter(
    tuple[PerceptionLog], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)


class PerceptionCache:
    """Flights as logs. Each is perceived again only if it, the bundle or a setting changes."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self._settings = settings.model_copy(update={"decision": THRESHOLDS})
        self._folder = folder.expanduser()
        self.perception = Perception(self._settings)

    def rendered(self, sortie: Sortie) -> PerceptionLog:
        def make() -> PerceptionLog:
            labels: Labels = {}

            def frames() -> Iterator[tuple[int, Frame]]:
                for number, (frame, people) in enumerate(sortie.frames(), 1):
                    labels[number] = people
                    yield number, frame

            across_m = sortie.start_m[1] + np.linspace(-0.8, 0.8, 5) * HALF_WIDTH_M
            spots = product(np.linspace(*sortie.stretch_m, 20).tolist(), across_m.tolist())
            return PerceptionLog(
                f"rendered {sortie.seed}",
                self.observe(frames()),
                labels,
                clear=sortie.weather is None,
                blind=self.is_blinding(sortie.probes()),
                ground=tuple(moved(ORIGIN, *spot) for spot in spots),
            )

        return self.kept([sortie.seed, repr(sortie.weather)], make)

    def recorded(self, path: Path, labels: Labels, choices: ReadOptions) -> PerceptionLog:
        def make() -> PerceptionLog:
            return PerceptionLog(
                str(path), self.observe(pictures_of(path, self._settings, choices)), {}
            )

        beside = path.iterdir() if path.is_dir() else path.parent.glob("*.[sS][rR][tT]")
        files = [path, *(file for file in beside if path.is_dir() or file.stem == path.stem)]
        marks = sorted((str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files)
        log = self.kept([marks, repr(choices)], make)
        if len(log.observations) < 2:
            raise InputError(f"{path} has under two pictures that can be read")
        if max(labels, default=0) > (last := max(log.observations)):
            raise InputError(f"{path} has {last} frames, but its labels go on to {max(labels)}")
        return replace(log, name=str(path), labels=labels)

    def observe(self, frames: Iterable[tuple[int, Frame]]) -> dict[int, Observation]:
        self.perception.restart()
        return {number: _lightened(self.perception.observe(frame)) for number, frame in frames}

    def is_blinding(self, probes: Iterable[Probe]) -> bool:
        def found(image: Image, boxes: Sequence[Box]) -> int:
            people = dict(enumerate(boxes))
            seen = self.perception.observe_photo(Frame(0.0, image)).detections
            alerting = (each for each in seen if each.score > THRESHOLDS.alert_threshold)
            return len({person_under(each.box, people) for each in alerting} - {None})

        counts = [(found(clear, boxes), found(spoiled, boxes)) for clear, spoiled, boxes in probes]
        return sum(kept for _, kept in counts) < BLIND_BELOW * sum(all_ for all_, _ in counts)

    def kept(self, source: object, make: Callable[[], PerceptionLog]) -> PerceptionLog:
        """Read the log of what `source` describes, or make and store it."""
        settings, detector = self._settings, self._settings.detector
        key = [
            *(FORMAT_VERSION, version("drone_autonomy"), source, self.perception.bundle.digest),
            *(self.perception.precision, detector.min_score, detector.max_detections),
            *(detector.verify_per_s, detector.verify_per_photo, detector.yolo),
            *map(repr, (settings.tracking, settings.geo, settings.reliability)),
        ]
        path = self._folder / f"{sha256(json.dumps(key).encode())[:32]}.json.gz"
        with suppress(OSError, EOFError, ValueError):  # missing or damaged: it is only a cache
            return _FILE.validate_json(gzip.decompress(path.read_bytes()))[0]
        self._folder.mkdir(parents=True, exist_ok=True)
        log = make()
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
            file.write(gzip.compress(_FILE.dump_json((log,)), 3))
        Path(file.name).replace(path)
        return log


def pictures_of(
    path: Path, settings: Settings, choices: ReadOptions
) -> Iterator[tuple[int, Frame]]:
    """Yield a recording's frames with their numbers, in which damaged ones count."""
    choices = replace(choices, fps=None) if is_bag(path) else replace(choices, topic=None)
    with open_recording(path, settings.geo, replace(choices, kept_frames=True)) as recording:
        if recording.kind == "photos":
            raise InputError(f"{path} has no timing: give the photos' rate with --fps")
        pictures = (item for item in recording.items if isinstance(item, Shot | Dropped))
        for number, item in enumerate(pictures, 1):
            if isinstance(item, Shot):
                yield number, item.frame


def _lightened(seen: Observation) -> Observation:
    """Drop the wide pictures. The rules read the close-ups, to know what is like a rejection."""
    sightings = (
        replace(each, picture=each.picture and replace(each.picture, context_jpeg=b""))
        for each in seen.sightings
    )
    return replace(seen, sightings=tuple(sightings))
