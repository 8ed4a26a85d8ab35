"""The whole photo, or a frame of the video, that a close-up was cut from."""

from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.frames import Image
from drone_autonomy.ground.search.finds import FindView, PictureRef
from drone_autonomy.io.messages.packets import picture_of
from drone_autonomy.io.pictures import PHOTO_SUFFIXES, read_image

QUALITY = 92


def has_original(view: FindView, shown: PictureRef) -> bool:
    """Tell a photo or a video file from a drone, a stream or a bag."""
    path = Path(shown.file or view.source)
    is_file = shown.moment_s is not None or path.suffix.lower() in PHOTO_SUFFIXES
    return bool(path.is_absolute() and is_file and view.size and shown.box)


def original_jpeg(view: FindView, shown: PictureRef, offset_s: float) -> bytes:
    """Give the pixels that the detector saw. `offset_s` steps through a video."""
    path = Path(shown.file or view.source)
    try:
        image = (
            read_image(path)
            if shown.moment_s is None
            else _video_frame(path, max(shown.moment_s + offset_s, 0))
        )
    except (OSError, av.FFmpegError) as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()


def _video_frame(path: Path, moment_s: float) -> Image:
    """Give the first frame from that moment on, or the last of all."""
    with av.open(str(path), metadata_errors="replace") as container:
        stream, frame = container.streams.best("video"), None
        if isinstance(stream, av.VideoStream) and stream.time_base:
            stream.thread_type = "AUTO"
            pts = (stream.start_time or 0) + round(moment_s / stream.time_base)
            container.seek(pts, stream=stream)
            for frame in container.decode(stream):
                if frame.pts is None or frame.pts >= pts:
                    break
        if frame is None:
            raise InputError(f"{path} has no frame at {moment_s:.1f} s")
        stored = picture_of(frame, VideoReformatter())
        return np.ascontiguousarray(np.rot90(stored, round(frame.rotation / 90)), np.uint8)
