"""A video's telemetry: found beside it or inside it, and read in step with its frames."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import av
from av.container import InputContainer

from drone_autonomy.core.geo.telemetry import Telemetry
from drone_autonomy.core.settings.files import encoding_of
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Datum, Height, Pose
from drone_autonomy.io.folders import files_in
from drone_autonomy.io.telemetry.subtitles import TELEMETRY_SUFFIXES, Cue, cue_of, end_s, read_cues

LOOK_AHEAD_S = 0.6
LONGEST_OVERRUN_S = 2.0
"""Subtitles that outlast their video by more than this are those of a longer one."""
UNREAD_TRACKS = {"gopro met": "GoPro", "klv": "KLV", "dji meta": "DJI", "parrot": "Parrot"}
"""Makers, by what a data track's codec or handler is called."""


@dataclass
class Subtitles:
    """The cues of one video, and where they came from."""

    name: str = ""
    cues: Iterator[Cue] = field(default_factory=lambda: iter(()))
    overrun_s: float = 0.0
    """How much longer they run than the video."""


def find_subtitles(path: Path, container: InputContainer, warnings: list[str]) -> Subtitles:
    """Take the file beside the video, or else its own track. Name what is not read."""
    beside = [
        file
        for file in files_in(path.parent, TELEMETRY_SUFFIXES)
        if file.stem.casefold() == path.stem.casefold()
    ]
    unread = [file.name for file in beside if file.suffix.lower() != ".srt"]
    found = Subtitles()
    if file := next((each for each in beside if each.name not in unread), None):
        data = file.read_bytes()
        text = data.decode(encoding_of(data), errors="replace")
        length_s = container.duration / av.time_base if container.duration else math.inf
        found = Subtitles(file.name, read_cues(text), max(end_s(text) - length_s, 0.0))
        if found.overrun_s > LONGEST_OVERRUN_S:
            warnings.append(
                f"{file.name} was not used: it runs {found.overrun_s:.0f} s longer than the video, "
                "which must have been trimmed. Search the whole video"
            )
            found = Subtitles()
    if not found.name and container.streams.subtitles:
        found = Subtitles("the subtitle track", _inside(path))
    if not found.name:
        names = [
            f"{s.name} {s.metadata.get('handler_name')}".lower() for s in container.streams.data
        ]
        unread += [f"its {kind} track" for key, kind in UNREAD_TRACKS.items() if key in str(names)]
    if unread:
        warnings.append(f"the telemetry in {' and '.join(unread)} is of a kind that is not read")
    return found


def _inside(path: Path) -> Iterator[Cue]:
    """Read the first subtitle track, as far as it is whole."""
    with av.open(str(path.resolve()), metadata_errors="replace") as container:
        track = container.streams.subtitles[0]
        for other in set(container.streams) - {track}:
            other.discard = av.stream.Discard.all
        start_s = (container.start_time or 0) / av.time_base
        try:
            for packet in container.demux(track):
                # MP4 puts the text's length in front of it.
                text = bytes(packet)[2 if track.name == "mov_text" else 0 :]
                if text and packet.pts is not None and packet.time_base:
                    stamp_s = float(packet.pts * packet.time_base) - start_s
                    yield cue_of(stamp_s, text.decode(errors="replace") + "\n")
        except av.FFmpegError:
            return


class CueFeed:
    """Feeds the cues to the telemetry, a little ahead of the frames."""

    def __init__(self, subtitles: Subtitles, geo: GeoSettings) -> None:
        # What is left of an overrun may have been cut from the start.
        timing_sigma_s = math.hypot(geo.timing_sigma_s, subtitles.overrun_s / 2)
        self._telemetry = Telemetry(geo.model_copy(update={"timing_sigma_s": timing_sigma_s}))
        self._cues = subtitles.cues
        self._ahead: list[Cue] = []
        self.cue = Cue(0.0)
        """The cue that was showing at the last moment asked for."""

    def pose_at(self, moment_s: float) -> Pose:
        while not self._ahead or self._ahead[-1].stamp_s < moment_s + LOOK_AHEAD_S:
            if (cue := next(self._cues, None)) is None:
                break
            self._add(cue)
        while self._ahead and self._ahead[0].stamp_s <= moment_s + 1e-3:
            self.cue = self._ahead.pop(0)
        return self._telemetry.pose_at(moment_s)

    def time_at(self, moment_s: float) -> datetime | None:
        """Return the camera's own date and time at the last moment asked for."""
        return self.cue.date and self.cue.date + timedelta(seconds=moment_s - self.cue.stamp_s)

    def _add(self, cue: Cue) -> None:
        telemetry = self._telemetry
        self._ahead.append(cue)
        telemetry.takeoff = telemetry.takeoff or cue.home
        telemetry.add_fix(cue.stamp_s, *cue.position or (0.0, 0.0), step_m=cue.rounding_m)
        if cue.height_m is not None:
            telemetry.add_height(cue.stamp_s, Height(Datum.TAKEOFF, cue.height_m))
        if cue.camera_enu is not None:
            telemetry.add_gimbal(cue.stamp_s, cue.camera_enu)
