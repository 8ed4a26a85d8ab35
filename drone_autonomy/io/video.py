"""A video file as frames, with the telemetry of its subtitles."""

from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.camera import CameraSettings
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Camera, Frame
from drone_autonomy.io.frame_decoder import FrameDecoder
from drone_autonomy.io.messages.packets import picture_of
from drone_autonomy.io.recording import Dropped, Item, Recording, Shot
from drone_autonomy.io.stamps import TimestampFixer
from drone_autonomy.io.streams.lens import StatedLens
from drone_autonomy.io.telemetry.lens import camera_from_35mm, zoomed
from drone_autonomy.io.telemetry.photo_lens import NO_LENS, TURNED
from drone_autonomy.io.telemetry.subtitles import Cue
from drone_autonomy.io.telemetry.track import CueFeed, find_subtitles

FALLBACK_FPS = 30.0
MOST_ERRORS_IN_A_ROW = 100


def read_video(
    path: Path, geo: GeoSettings, fps: float | None, files: ExitStack, lens: CameraSettings
) -> Recording:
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
    stream.thread_type = "AUTO"
    warnings: list[str] = []
    subtitles, named = find_subtitles(path, container, warnings), StatedLens(lens)
    feed, created = CueFeed(subtitles, geo), _created(container)

    def items() -> Generator[Item, None, None]:
        colours, located, unplaced = VideoReformatter(), False, Counter[str]()
        for index, (moment_s, frame, fault) in enumerate(_timed(container, stream, fps, warnings)):
            if frame is None:
                yield Dropped("the video frame is damaged")
                continue
            turns = round(frame.rotation / 90)
            image = np.ascontiguousarray(np.rot90(picture_of(frame, colours), turns), np.uint8)
            pose = feed.pose_at(moment_s)  # subtitles keep to the video's own time
            located |= pose.position is not None
            camera = TURNED if turns else _camera(feed.cue, named, *image.shape[1::-1])
            if pose.position and isinstance(camera, str):
                unplaced[camera] += 1
            stamp_s = index / fps if fps else moment_s
            lens = None if isinstance(camera, str) else camera
            taken = feed.time_at(moment_s) or (created and created + timedelta(seconds=moment_s))
            yield Shot(Frame(stamp_s, image, lens, pose, fault=fault), None, taken, moment_s)
        if subtitles.name and not located:
            warnings.append(f"{subtitles.name} gives no position for any frame")
        warnings.extend(f"{count} frames give no places: {why}" for why, count in unplaced.items())

    sources = {"telemetry": subtitles.name} if subtitles.name else {}
    return Recording("video", items(), stream.frames or None, warnings, sources)


def _camera(cue: Cue, named: StatedLens, width: int, height: int) -> Camera | str:
    if height > width:
        return TURNED
    camera = camera_from_35mm(width, height, cue.focal_35mm or 0) or named.at(width, height)
    return zoomed(camera, cue.zoom) if camera and cue.zoom >= 1 else NO_LENS


def _created(container: InputContainer) -> datetime | None:
    with suppress(KeyError, ValueError):
        created = datetime.fromisoformat(container.metadata["creation_time"].replace("Z", "+00:00"))
        return created if 2000 <= created.year < 2200 else None  # a clock that was never set
    return None


def _timed(
    container: InputContainer, stream: av.VideoStream, fps: float | None, warnings: list[str]
) -> Iterator[tuple[float, av.VideoFrame | None, str]]:
    """Give each frame with its moment and its fault. None is a frame that cannot be decoded."""
    rate, start = fps or float(stream.guessed_rate or FALLBACK_FPS), stream.start_time or 0
    decoder, stamps = FrameDecoder(stream.codec_context), TimestampFixer()
    index, moment_s, damaged_s = 0, 0.0, []
    for packet in _packets(container, stream, warnings):
        try:
            frames: list[tuple[av.VideoFrame | None, str]] = [*decoder.decode(packet)]
        except av.FFmpegError:
            frames = [(None, "")]
        for frame, fault in frames:
            if frame is not None:
                moment_s = index / rate
                if frame.pts is not None and stream.time_base:
                    moment_s = stamps.mend(float((frame.pts - start) * stream.time_base), moment_s)
            if frame is None or fault:
                damaged_s.append(moment_s)
            index += 1
            yield moment_s, frame, fault
    if damaged_s:
        warnings.append(
            f"{len(damaged_s)} frames between {damaged_s[0]:.1f} and {damaged_s[-1]:.1f} s are "
            "damaged, so their ground does not count as searched"
        )


def _packets(
    container: InputContainer, stream: av.VideoStream, warnings: list[str]
) -> Iterator["av.Packet[av.VideoStream] | None"]:
    """Give every packet that can be read, going on past damage, and then the end."""
    count, reached_s, errors = 0, 0.0, 0
    while errors < MOST_ERRORS_IN_A_ROW:
        try:
            for packet in filter(lambda each: each.size, container.demux(stream)):
                count, errors = count + 1, 0
                if packet.pts is not None and packet.time_base:
                    ends = packet.pts + (packet.duration or 0)
                    reached_s = max(reached_s, float(ends * packet.time_base))
                yield packet
            break
        except av.FFmpegError as error:
            if not errors:
                warnings.append(f"the video is damaged after {count} frames ({error.strerror})")
            errors += 1
    yield None
    # A container states the number of its frames, or else its length.
    length_s = (container.duration or 0) / av.time_base
    if count < stream.frames or (not stream.frames and 0 < reached_s < length_s - 1):
        warnings.append(f"the video was cut short, and ends after {count} frames")
