"""H.264 and H.265 packets, and any frame that FFmpeg has decoded, to pictures."""

from collections import deque
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from drone_autonomy.core.types.frames import Image
from drone_autonomy.io.frame_decoder import FrameDecoder
from drone_autonomy.io.messages.images import Decoded, ImageError, displayable

# More pictures than any profile lets a decoder hold back.
_MAX_DELAY = 64
_MAX_PIECES = 4096
"""More than any one frame is cut into."""


def picture_of(frame: av.VideoFrame, colours: VideoReformatter) -> Image:
    """Convert a frame. `colours` keeps its tables from one frame to the next."""
    channels = frame.format.components
    is_thermal = len(channels) == 1 and channels[0].bits > 8
    converted = colours.reformat(frame, format="gray16le" if is_thermal else "bgr24")
    return displayable(converted.to_ndarray())


class PacketDecoder:
    """One video stream, which may start between keyframes.

    With `in_pieces`, a message is any run of the stream's bytes, as DJI's SDKs hand them over.
    """

    def __init__(self, codec: str, *, in_pieces: bool) -> None:
        self.codec = codec
        self.before_keyframe = 0
        """How many frames came too early to be decoded."""
        context = av.CodecContext.create(codec, "r")
        assert isinstance(context, av.VideoCodecContext)
        self._decoder = FrameDecoder(context)
        self._parser = av.CodecContext.create(codec, "r") if in_pieces else None
        self._pieces: deque[tuple[int, float]] = deque()
        """The bytes of each message that the parser still holds, and its stamp."""
        self._stamps_s: dict[int, float] = {}
        self._fed = 0
        self._colours = VideoReformatter()

    @property
    def started(self) -> bool:
        return self._decoder.started

    def decode(self, stamp_s: float, data: bytes) -> list[Decoded]:
        """Take one message. A picture may be an earlier message's, and has that one's stamp."""
        if not data:  # FFmpeg would take it for the end of the stream
            raise ImageError(f"the {self.codec} packet is empty")
        if self._parser is None:
            return self._feed(av.Packet(data), stamp_s)
        self._pieces.append((len(data), stamp_s))
        if len(self._pieces) > _MAX_PIECES:
            self._pieces.clear()
            self._parser = av.CodecContext.create(self.codec, "r")
            raise ImageError(f"the data is not {self.codec}")
        return self._feed_parsed(self._parser.parse(data))

    def drain(self) -> list[Decoded]:
        held = self._feed_parsed(self._parser.parse(None)) if self._parser else []
        return held + self._feed(None, 0.0)

    def _feed_parsed(self, packets: "list[av.Packet[Any]]") -> list[Decoded]:
        stamps_s = [self._stamp_of_next(packet.size) for packet in packets]
        return [
            picture for pair in zip(packets, stamps_s, strict=True) for picture in self._feed(*pair)
        ]

    def _stamp_of_next(self, size: int) -> float:
        """Give the stamp of the message in which the next `size` bytes begin, and drop them."""
        first_s = self._pieces[0][1] if self._pieces else 0.0
        while size > 0 and self._pieces:
            held, stamp_s = self._pieces.popleft()
            if held > size:
                self._pieces.appendleft((held - size, stamp_s))
            size -= held
        return first_s

    def _feed(self, packet: "av.Packet[Any] | None", stamp_s: float) -> list[Decoded]:
        was_started = self.started
        if packet is not None:
            packet.pts, self._stamps_s[self._fed] = self._fed, stamp_s
            self._stamps_s.pop(self._fed - _MAX_DELAY, None)
            self._fed += 1
        try:
            frames = self._decoder.decode(packet)
        except av.FFmpegError as error:
            raise ImageError(f"the {self.codec} packet is damaged") from error
        if not was_started:
            self.before_keyframe = (frames[0][0].pts or 0) if frames else self._fed
        return [
            Decoded(
                self._stamps_s.get(frame.pts or 0, 0.0), picture_of(frame, self._colours), fault
            )
            for frame, fault in frames
        ]
