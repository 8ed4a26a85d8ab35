"""H.264 and H.265 packets, and any frame that FFmpeg has decoded, to pictures."""

from collections import deque
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from drone_autonomy.core.types.frames import Image
from drone_autonomy.io.frame_decoder import FrameDecoder
from drone_autonomy.io.messages.images import Decoded, ImageError, displayable

# More pictures than any profile lets a decoder hold back.
_MAX_DELAY = 32


def picture_of(frame: av.VideoFrame, colours: VideoReformatter) -> Image:
    """Convert a frame. `colours` keeps its tables from one frame to the next."""
    channels = frame.format.components
    is_thermal = len(channels) == 1 and channels[0].bits > 8
    converted = colours.reformat(frame, format="gray16le" if is_thermal else "bgr24")
    return displayable(converted.to_ndarray())


class PacketDecoder:
    """One video stream, which may start between keyframes."""

    def __init__(self, codec: str) -> None:
        self.codec = codec
        context = av.CodecContext.create(codec, "r")
        assert isinstance(context, av.VideoCodecContext)
        self._decoder = FrameDecoder(context)
        self._ready: deque[Decoded] = deque(maxlen=_MAX_DELAY)
        self._colours = VideoReformatter()

    @property
    def started(self) -> bool:
        return self._decoder.started

    def decode(self, stamp_s: float, data: bytes) -> Decoded | None:
        """Take one packet. The picture may be an earlier packet's, and has that one's stamp."""
        if not data:  # FFmpeg would take it for the end of the stream
            raise ImageError(f"the {self.codec} packet is empty")
        packet = av.Packet(data)
        packet.pts = round(stamp_s * 1e6)
        self._feed(packet)
        return self._ready.popleft() if self._ready else None

    def drain(self) -> list[Decoded]:
        self._feed(None)
        return list(self._ready)

    def _feed(self, packet: "av.Packet[Any] | None") -> None:
        try:
            frames = self._decoder.decode(packet)
        except av.FFmpegError as error:
            raise ImageError(f"the {self.codec} packet is damaged") from error
        for frame, fault in frames:
            image = picture_of(frame, self._colours)
            self._ready.append(Decoded((frame.pts or 0) / 1e6, image, fault))
