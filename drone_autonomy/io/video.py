"""A video file as frames, with telemetry from the subtitle file beside it."""

import io
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.telemetry import Telemetry
from drone_autonomy.core.settings.files import encoding_of
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Frame, Image
from drone_autonomy.io.folders import files_in
from drone_autonomy.io.messages.images import MAX_PIXELS
from drone_autonomy.io.messages.packets import picture_of
from drone_autonomy.io.recording import Dropped, Item, Recording, Shot
from drone_autonomy.io.stamps import TimestampFixer
from drone_autonomy.io.telemetry.lens import camera_from_35mm
from drone_autonomy.io.telemetry.subtitles import Cue, read_cues

_FALLBACK_FPS = 30.0


def read_video(path: Path, geo: GeoSettings, fps: float | None, files: ExitStack) -> Recording:
    """Open a video, which `files` closes. `fps` replaces its own timing."""
    try:
        container = files.enter_context(av.open(str(path.resolve()), metadata_errors="replace"))
    except av.FFmpegError as error:
        raise InputError(
            f"{path} is not a video, or its recording was never closed ({error.strerror})"
        ) from error
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
        raise InputError(f"{path} has no video track that can be decoded")
    stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
    stream.thread_type = "AUTO"
    subtitles = next((s for s in files_in(path.parent, (".srt",)) if _same_stem(s, path)), None)
    flight = _Flight(read_cues(_lines(subtitles, files) if subtitles else ()), geo)
    warnings: list[str] = []
    if container.streams.subtitles and not subtitles:
        warnings.append(
            f"its subtitle track was not read; for positions, extract it to {path.stem}.srt"
        )

    def items() -> Generator[Item, None, None]:
        yield from _shots(_decoded(container, stream, warnings), stream, fps, flight)
        if subtitles and not flight.located:
            warnings.append(f"{subtitles.name} gives no position for any frame")

    sources = {"telemetry": subtitles.name} if subtitles else {}
    return Recording("video", items(), stream.frames or None, warnings, sources)


def _lines(path: Path, files: ExitStack) -> Iterable[str]:
    file = files.enter_context(path.open("rb"))
    return io.TextIOWrapper(file, encoding_of(file.peek()), errors="replace")


def _same_stem(one: Path, other: Path) -> bool:
    return one.stem.casefold() == other.stem.casefold()


def _decoded(
    container: InputContainer, stream: av.VideoStream, warnings: list[str]
) -> Iterator[av.VideoFrame | None]:
    """Give each frame, or None for one that is damaged."""
    packets, reached_s = 0, 0.0
    try:
        for packet in container.demux(stream):
            packets += packet.size > 0
            if packet.pts is not None and packet.time_base:
                ends = packet.pts + (packet.duration or 0)
                reached_s = max(reached_s, float(ends * packet.time_base))
            try:
                yield from stream.decode(packet)
            except av.FFmpegError:
                yield None
    except av.FFmpegError as error:
        warnings.append(f"the video is damaged after {packets} frames ({error.strerror})")
    # A container states the number of its frames, or else its length.
    length_s = (container.duration or 0) / av.time_base
    ends_early = not stream.frames and 0 < reached_s < length_s - 1
    if packets < stream.frames or ends_early:
        warnings.append(f"the video was cut short, and ends after {packets} frames")


def _shots(
    frames: Iterable[av.VideoFrame | None],
    stream: av.VideoStream,
    fps: float | None,
    flight: "_Flight",
) -> Iterator[Shot | Dropped]:
    rate = fps or float(stream.guessed_rate or _FALLBACK_FPS)
    start = stream.start_time or 0
    stamps, colours = TimestampFixer(), VideoReformatter()
    for index, frame in enumerate(frames):
        if frame is None:
            yield Dropped("the video frame is damaged")
            continue
        stamp_s = index / rate
        if frame.pts is not None and frame.time_base:
            stamp_s = stamps.mend(float((frame.pts - start) * frame.time_base), stamp_s)
        stored = picture_of(frame, colours)
        upright = np.ascontiguousarray(np.rot90(stored, round(frame.rotation / 90)), np.uint8)
        located = flight.frame(stamp_s, upright)  # subtitles keep to the video's own time
        yield Shot(replace(located, stamp_s=index / fps) if fps else located)


class _Flight:
    """Feeds the cues to the telemetry in step with the frames."""

    def __init__(self, cues: Iterator[Cue], geo: GeoSettings) -> None:
        self.located = False
        self._cues = cues
        self._geo = geo
        self._telemetry = Telemetry(geo)
        self._newest: Cue | None = None

    def frame(self, stamp_s: float, image: Image) -> Frame:
        while (not self._newest or self._newest.stamp_s < stamp_s) and (
            cue := next(self._cues, None)
        ):
            self._add(cue)
        pose = self._telemetry.pose_at(stamp_s)
        self.located |= pose.position is not None
        focal_35mm = self._newest.focal_35mm if self._newest else None
        camera = camera_from_35mm(image.shape[1], image.shape[0], focal_35mm)
        return Frame(stamp_s, image, camera, pose)

    def _add(self, cue: Cue) -> None:
        self._newest = cue
        self._telemetry.add_fix(
            cue.stamp_s,
            *(cue.position or (0.0, 0.0)),
            has_fix=cue.position is not None,
            variance_m2=self._geo.position_sigma_m**2 + cue.rounding_m**2 / 12,
        )
        if cue.height_m is not None:
            self._telemetry.add_height(cue.stamp_s, cue.height_m)
        if cue.camera_enu is not None:
            self._telemetry.add_gimbal(cue.stamp_s, cue.camera_enu)
