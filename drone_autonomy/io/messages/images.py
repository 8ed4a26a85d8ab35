"""Camera messages to pictures. A message may come from rclpy or rosbags: only its fields count."""

import io
from typing import TYPE_CHECKING, Any, NamedTuple

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.frames import Image
from drone_autonomy.io.messages.convert import seconds

if TYPE_CHECKING:
    from drone_autonomy.io.messages.packets import PacketDecoder

MAX_PIXELS = 120_000_000
MAX_MESSAGE_BYTES = 512 * 2**20
PIL.Image.MAX_IMAGE_PIXELS = None  # `check_size` refuses these with a plainer message

# Counts that a thermal picture spans at least, so that an even scene is not stretched into noise.
_MIN_THERMAL_SPAN = 255
# Depth cameras write 0 where they have no reading. A thermal camera never reads absolute zero.
_DEPTH_HOLE_SHARE = 0.05
_FILE_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
_JPEG_AND_PNG_STARTS = (b"\xff\xd8", b"\x89P")
_CODECS = {"264": "h264", "265": "hevc", "hevc": "hevc"}


class ImageError(InputError):
    """A picture that cannot be used. The next one may be fine."""


class Decoded(NamedTuple):
    """A picture and the camera's stamp for it. The pixels may be the message's own: read only."""

    stamp_s: float
    image: Image
    fault: str = ""
    """What is known to be wrong with it."""


class _Layout(NamedTuple):
    channels: int
    sample_bytes: int
    to_bgr: int | None


_COLOUR = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "bayer_rggb": (1, cv2.COLOR_BayerRGGB2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerBGGR2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGBRG2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGRBG2BGR),
}
_LAYOUTS = {
    f"{name}{bits}": _Layout(channels, bits // 8, to_bgr)
    for name, (channels, to_bgr) in _COLOUR.items()
    for bits in (8, 16)
} | {
    "uyvy": _Layout(2, 1, cv2.COLOR_YUV2BGR_UYVY),
    "yuyv": _Layout(2, 1, cv2.COLOR_YUV2BGR_YUYV),
}
_SEMI_PLANAR = {"nv12": cv2.COLOR_YUV2BGR_NV12, "nv21": cv2.COLOR_YUV2BGR_NV21}
_ALIASES = {
    "yuv422": "uyvy",
    "yuv422_yuy2": "yuyv",
    "8uc1": "mono8",
    "8uc3": "bgr8",
    "8uc4": "bgra8",
    "16uc1": "mono16",
}


class ImageDecoder:
    """Decodes one camera's messages: Image, CompressedImage, FFMPEGPacket or CompressedVideo."""

    def __init__(self, topic: str = "") -> None:
        self._topic = topic
        self._packets: PacketDecoder | None = None

    def decode(self, message: Any) -> Decoded | None:
        """Give the message's picture, or None while a video stream has none ready.

        A video stream has none before its first keyframe. It needs every message, in order.
        """
        if len(message.data) > MAX_MESSAGE_BYTES:
            raise ImageError(f"the message is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
        stamp_s = stamp_of(message)
        if codec := video_codec(message):
            from drone_autonomy.io.messages.packets import PacketDecoder  # PyAV is slow to import

            if self._packets is None or self._packets.codec != codec:
                self._packets = PacketDecoder(codec)
            return self._packets.decode(stamp_s, bytes(message.data))
        encoding = _declared(message).split(";")[0].strip()
        if hasattr(message, "pts") or hasattr(message, "timestamp"):
            raise ImageError(f"the video codec {encoding!r} is not supported; use H.264 or H.265")
        if "depth" in _declared(message) or encoding in {"32fc1", "64fc1"}:
            raise _depth_error(_declared(message))
        samples = _raw_samples(message) if hasattr(message, "step") else _file_samples(message.data)
        if encoding == "16uc1" and self._is_depth(message, samples):
            raise _depth_error(encoding)
        if encoding.startswith("bayer") and encoding in _LAYOUTS and samples.ndim == 2:
            return Decoded(stamp_s, _convert(_high_byte(samples), _LAYOUTS[encoding].to_bgr))
        return Decoded(stamp_s, displayable(samples))

    @property
    def awaits_keyframe(self) -> bool:
        return self._packets is not None and not self._packets.started

    def drain(self) -> list[Decoded]:
        """Give the pictures that a video stream still holds back when it ends."""
        return self._packets.drain() if self._packets else []

    def _is_depth(self, message: Any, samples: NDArray[Any]) -> bool:
        """Tell depth from thermal, since drivers of both call their pictures 16UC1."""
        named = "depth" in f"{self._topic} {message.header.frame_id}".lower()
        return named or float(np.mean(samples[::4, ::4] == 0)) > _DEPTH_HOLE_SHARE


def stamp_of(message: Any) -> float:
    return seconds(message.header.stamp if hasattr(message, "header") else message.timestamp)


def video_codec(message: Any) -> str | None:
    """Name the codec of a video packet. None means that the message stands alone."""
    if hasattr(message, "step") or bytes(message.data[:2]) in _JPEG_AND_PNG_STARTS:
        return None
    return next((codec for mark, codec in _CODECS.items() if mark in _declared(message)), None)


def decode_file(data: bytes) -> Image:
    """Decode a picture file's bytes, turned upright as its EXIF tag says."""
    return displayable(_file_samples(data, upright=True))


def check_size(width: int, height: int) -> None:
    """Refuse a picture that is empty or over the limit, before memory is spent on it."""
    if width < 1 or height < 1:
        raise ImageError(f"the picture is empty ({width}x{height})")
    if width * height > MAX_PIXELS:
        raise ImageError(f"{width}x{height} is over the limit of {MAX_PIXELS // 10**6} megapixels")


def _declared(message: Any) -> str:
    return str(message.format if hasattr(message, "format") else message.encoding).lower()


def _depth_error(encoding: str) -> ImageError:
    return ImageError(
        f"this is a depth image ({encoding.upper()}); use a colour camera, or thermal as mono16"
    )


def _file_samples(data: Any, *, upright: bool = False) -> NDArray[Any]:
    """Decode by content, since a message's format string is often wrong."""
    try:
        with PIL.Image.open(io.BytesIO(data), formats=_FILE_FORMATS) as header:
            check_size(*header.size)
        flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
        flags |= 0 if upright else cv2.IMREAD_IGNORE_ORIENTATION
        samples = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except (OSError, ValueError, cv2.error):
        samples = None
    if samples is None:
        raise ImageError(f"the data is not a whole picture ({', '.join(_FILE_FORMATS)})")
    return samples


def _raw_samples(message: Any) -> NDArray[Any]:
    """Give an Image message as blue, green and red, or as its one channel."""
    encoding = _ALIASES.get(_declared(message), _declared(message))
    width, height = int(message.width), int(message.height)
    check_size(width, height)
    if encoding in _SEMI_PLANAR:
        return _semi_planar(message, _SEMI_PLANAR[encoding])
    if encoding not in _LAYOUTS:
        raise ImageError(f"the encoding {message.encoding!r} is not supported")
    channels, sample_bytes, to_bgr = _LAYOUTS[encoding]
    samples: NDArray[Any] = _rows(message, message.step, height, width * channels * sample_bytes)
    if sample_bytes == 2:
        samples = samples.view(">u2" if message.is_bigendian else "<u2").astype(np.uint16)
    if channels == 1:
        return samples
    samples = samples.reshape(height, width, channels)
    if channels == 2 and width % 2:  # two pixels share a colour, and the last has no partner
        samples = np.pad(samples, ((0, 0), (0, 1), (0, 0)), constant_values=128)
    return _convert(_high_byte(samples), to_bgr)[:, :width]


def _semi_planar(message: Any, to_bgr: int) -> Image:
    width, height = int(message.width), int(message.height)
    rows = height + (height + 1) // 2
    # Some drivers count the colour plane into `step`, so that step * height is the whole size.
    step = width if message.step * height == len(message.data) == width * rows else message.step
    planes = _rows(message, step, rows, width)
    if height % 2:
        planes = np.insert(planes, height, planes[height - 1], axis=0)
    if width % 2:
        planes = np.pad(planes, ((0, 0), (0, 1)), constant_values=128)
    return _convert(planes, to_bgr)[:height, :width]


def _rows(message: Any, step: int, count: int, row_bytes: int) -> NDArray[np.uint8]:
    """View the rows without their padding."""
    picture = f"{message.width}x{message.height} {message.encoding}"
    if step < row_bytes:
        raise ImageError(f"step is {step}, but a row of {picture} takes {row_bytes} bytes")
    if len(message.data) < step * count:
        raise ImageError(f"data has {len(message.data)} bytes, but {picture} takes {step * count}")
    return np.frombuffer(message.data, np.uint8, step * count).reshape(count, step)[:, :row_bytes]


def _convert(samples: NDArray[np.uint8], to_bgr: int | None) -> Image:
    return samples if to_bgr is None else np.asarray(cv2.cvtColor(samples, to_bgr), np.uint8)


def _high_byte(samples: NDArray[Any]) -> NDArray[np.uint8]:
    return samples if samples.dtype == np.uint8 else (samples >> 8).astype(np.uint8)


def displayable(samples: NDArray[Any]) -> Image:
    """Make 8-bit colour of colour or grey. One 16-bit channel is thermal."""
    if samples.dtype not in (np.uint8, np.uint16):
        raise ImageError(f"the picture holds {samples.dtype} samples, not 8 or 16 bits")
    if samples.ndim == 3:
        return np.ascontiguousarray(_high_byte(samples))
    grey = samples if samples.dtype == np.uint8 else _stretch_thermal(samples)
    return _convert(grey, cv2.COLOR_GRAY2BGR)


def _stretch_thermal(counts: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Spread the scene's own range over 8 bits, white hot.

    The range reaches somewhat past the bulk of the scene: a person, who is a few warm pixels,
    keeps their detail, and a dead pixel or a fire cannot flatten the rest.
    """
    low, high = np.percentile(counts[::2, ::2], (0.5, 99.5))
    reach = max((high - low) / 2, _MIN_THERMAL_SPAN)
    low, high = max(counts.min(), low - reach), min(counts.max(), high + reach)
    gain = 255 / max(float(high) - float(low), _MIN_THERMAL_SPAN)
    grey = (counts.astype(np.float32) - (float(low) + float(high)) / 2) * gain + 127.5
    return np.asarray(np.clip(np.rint(grey), 0, 255), np.uint8)
