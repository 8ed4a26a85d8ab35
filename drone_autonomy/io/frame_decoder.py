"""Decodes video packets, and knows which frames were built on damaged or missing ones."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import av

from drone_autonomy.io.messages.images import DAMAGED, MAX_PIXELS

REFRESH_FRAMES = 300
"""An encoder that sends no keyframes repaints the picture in strips, within this many frames."""
_START_CODE = re.compile(b"\0\0\1")
_SLICE, _IDR_SLICE, _SEQUENCE_PARAMETERS = 1, 5, 7
_PROFILES_WITHOUT_CHROMA_FORMAT = (66, 77, 88)


class FrameDecoder:
    """One video stream. FFmpeg flags a broken frame, but not the later ones that copy from it."""

    def __init__(self, context: av.VideoCodecContext) -> None:
        context.options = {"max_pixels": str(MAX_PIXELS)}
        if context.name == "hevc":  # or it would withhold them in silence
            context.options["flags"] = "+output_corrupt"
        self.started = False
        """Whether there has been a whole picture. Before it the decoder can only guess."""
        self._context = context
        self._numbers = _FrameNumbers(context.extradata or b"") if context.name == "h264" else None
        self._tainted_frames = 0
        self._damage_pts = -math.inf

    def decode(self, packet: "av.Packet[Any] | None") -> list[tuple[av.VideoFrame, str]]:
        """Give the frames that are ready, each with its fault. Raises `av.FFmpegError`."""
        if packet is not None and packet.size:
            skipped = self._numbers is not None and self._numbers.skips(bytes(packet))
            if skipped or packet.is_corrupt:
                self._taint(packet.pts)
        try:
            frames = self._context.decode(packet)
        except av.FFmpegError:
            if not self.started:
                return []
            self._taint(packet.pts if packet is not None else None)
            raise
        return list(self._with_faults(frames))

    def _with_faults(self, frames: list[av.VideoFrame]) -> Iterator[tuple[av.VideoFrame, str]]:
        for frame in frames:
            # The H.264 decoder itself waits for a whole picture, which need not be a keyframe.
            self.started |= frame.key_frame or self._numbers is not None
            if not self.started:
                continue
            if frame.is_corrupt:
                self._taint(frame.pts)
            elif frame.key_frame and (frame.pts is None or frame.pts >= self._damage_pts):
                self._tainted_frames = 0
            yield frame, DAMAGED if self._tainted_frames else ""
            self._tainted_frames = max(self._tainted_frames - 1, 0)

    def _taint(self, pts: int | None) -> None:
        self._tainted_frames = REFRESH_FRAMES
        self._damage_pts = -math.inf if pts is None else pts


def is_sound_jpeg(data: bytes) -> bool:
    """Check a JPEG's coded data, at an eighth of its size. OpenCV paints over damage in silence."""
    context = av.CodecContext.create("mjpeg", "r")
    context.options = {"lowres": "3", "err_detect": "explode"}
    try:
        return bool(context.decode(av.Packet(data)))
    except av.error.InvalidDataError:
        return False
    except av.FFmpegError:  # a kind of JPEG that it does not know
        return True


class _FrameNumbers:
    """Follows `frame_num` (ITU-T H.264, 7.4.3). FFmpeg covers up a lost frame without a sign."""

    def __init__(self, extradata: bytes) -> None:
        self._length_prefixed = extradata.startswith(b"\1")  # as in MP4 and RTMP
        self._width_bits = 0
        self._last: int | None = None
        self.skips(b"\0\0" + extradata[6:] if self._length_prefixed else extradata)

    def skips(self, packet: bytes) -> bool:
        """Say whether a reference frame is missing before this packet."""
        with suppress(ValueError):  # a header that is cut short is the decoder's to report
            for unit in filter(None, self._units(packet)):
                kind, is_reference = unit[0] & 0x1F, unit[0] & 0x60
                if kind == _SEQUENCE_PARAMETERS:
                    self._width_bits = _frame_number_width(_Bits(unit[1:]))
                elif kind in (_SLICE, _IDR_SLICE) and self._width_bits:
                    bits = _Bits(unit[1:24])
                    bits.skip_golombs(3)  # first_mb_in_slice, slice_type, pic_parameter_set_id
                    number, last, count = (
                        bits.read(self._width_bits),
                        self._last,
                        2**self._width_bits,
                    )
                    self._last = number if is_reference else number - 1
                    return kind == _SLICE and last is not None and (number - last) % count > 1
        return False

    def _units(self, packet: bytes) -> Iterator[bytes]:
        """Give the start of each NAL unit."""
        if not self._length_prefixed:
            yield from (packet[m.end() : m.end() + 512] for m in _START_CODE.finditer(packet))
            return
        start = 0
        while start < len(packet):
            yield packet[start + 4 : start + 516]
            start += 4 + int.from_bytes(packet[start : start + 4], "big")


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._rest = "".join(f"{byte:08b}" for byte in data.replace(b"\0\0\3", b"\0\0"))

    def read(self, count: int) -> int:
        taken, self._rest = self._rest[:count], self._rest[count:]
        return int(taken, 2)

    def golomb(self) -> int:
        return self.read(2 * self._rest.index("1") + 1) - 1

    def skip_golombs(self, count: int) -> None:
        for _ in range(count):
            self.golomb()


def _frame_number_width(bits: _Bits) -> int:
    """Read a sequence parameter set (7.3.2.1.1). 0 means that its frames cannot be followed."""
    profile = bits.read(24) >> 16
    bits.golomb()
    if profile not in _PROFILES_WITHOUT_CHROMA_FORMAT:
        full_chroma = bits.golomb() == 3
        if full_chroma and bits.read(1):  # separate colour planes
            return 0
        bits.skip_golombs(2)
        has_scaling_lists = bits.read(2) & 1
        for index in range((12 if full_chroma else 8) * has_scaling_lists):
            if bits.read(1):
                _skip_scaling_list(bits, 16 if index < 6 else 64)
    width = bits.golomb() + 4
    return width if width <= 16 else 0


def _skip_scaling_list(bits: _Bits, size: int) -> None:
    scale = 8
    for _ in range(size):
        code = bits.golomb()
        scale = (scale + ((code + 1) // 2 if code % 2 else -code // 2)) % 256
        if not scale:
            return
