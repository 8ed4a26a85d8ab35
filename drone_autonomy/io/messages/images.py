"""Camera messages to pictures. A message may come from rclpy or rosbags: only its fields count."""

import io
import re
from typing import TYPE_CHECKING, Any, NamedTuple

import cv2
import numpy as np
import PIL.Image
import PIL.TiffImagePlugin
from numpy.typing import NDArray

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.frames import Image
from drone_autonomy.io.messages.convert import seconds
from drone_autonomy.io.thermal import white_hot

if TYPE_CHECKING:
    from drone_autonomy.io.messages.packets import PacketDecoder

MAX_PIXELS = 120_000_000
MAX_MESSAGE_BYTES = 512 * 2**20
DAMAGED = "the video is damaged"
DAMAGED_FRAME_ID = "damaged"
"""The `frame_id` of a picture that was decoded from damaged video."""
PIL.Image.MAX_IMAGE_PIXELS = None  # `check_size` refuses these with a plainer message
# Pillow reads only the header and tags here, but would refuse the 64-bit floats that NumPy saves.
PIL.TiffImagePlugin.OPEN_INFO[b"II", 1, (3,), 1, (64,), ()] = ("F", "F;64F")

# Depth cameras write 0 where they have no reading. A thermal camera never reads absolute zero.
_DEPTH_HOLE_SHARE = 0.05
_FILE_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
_JPEG_AND_PNG_STARTS = (b"\xff\xd8", b"\x89P")
_CODECS = {"264": "h264", "265": "hevc", "hevc": "hevc"}
_UNNAMED_QUANTITIES = ("16uc1", "16sc1", "32fc1", "64fc1")
_THERMAL_NAME = re.compile(r"therm|temperature|radiometric|lwir|flir|lepton|boson")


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
    sample_type: str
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
    f"{name}{bits}": _Layout(channels, f"u{bits // 8}", to_bgr)
    for name, (channels, to_bgr) in _COLOUR.items()
    for bits in (8, 16)
} | {
    "uyvy": _Layout(2, "u1", cv2.COLOR_YUV2BGR_UYVY),
    "yuyv": _Layout(2, "u1", cv2.COLOR_YUV2BGR_YUYV),
    "16sc1": _Layout(1, "i2", None),
    "32fc1": _Layout(1, "f4", None),
    "64fc1": _Layout(1, "f8", None),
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

    def decode(self, message: Any) -> list[Decoded]:
        """Give the message's picture, or those that a video stream has ready.

        A video stream has none before its first keyframe. It needs every message, in order.
        """
        if len(message.data) > MAX_MESSAGE_BYTES:
            raise ImageError(f"the message is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
        stamp_s = stamp_of(message)
        if codec := video_codec(message):
            from drone_autonomy.io.messages.packets import PacketDecoder  # PyAV is slow to import

            if self._packets is None or self._packets.codec != codec:
                self._packets = PacketDecoder(codec, in_pieces=hasattr(message, "step"))
            return self._packets.decode(stamp_s, bytes(message.data))
        encoding = _declared(message).split(";")[0].strip()
        if hasattr(message, "pts") or hasattr(message, "timestamp"):
            raise ImageError(f"the video codec {encoding!r} is not supported; use H.264 or H.265")
        if "depth" in _declared(message):
            raise _depth_error(_declared(message))
        samples = _raw_samples(message) if hasattr(message, "step") else _file_samples(message.data)
        if encoding in _UNNAMED_QUANTITIES and self._is_depth(message, samples):
            raise _depth_error(encoding)
        if encoding.startswith("bayer") and encoding in _LAYOUTS and samples.ndim == 2:
            return [Decoded(stamp_s, _convert(_high_byte(samples), _LAYOUTS[encoding].to_bgr))]
        fault = DAMAGED if message.header.frame_id == DAMAGED_FRAME_ID else ""
        return [Decoded(stamp_s, displayable(samples), fault)]

    @property
    def awaits_keyframe(self) -> bool:
        return self._packets is not None and not self._packets.started

    @property
    def before_keyframe(self) -> int:
        """How many frames of a video stream came too early to be decoded."""
        return self._packets.before_keyframe if self._packets else 0

    def drain(self) -> list[Decoded]:
        """Give the pictures that a video stream still holds back when it ends."""
        return self._packets.drain() if self._packets else []

    def _is_depth(self, message: Any, samples: NDArray[Any]) -> bool:
        """Tell depth from thermal, since drivers of both give only the type of their numbers."""
        names = f"{self._topic} {message.header.frame_id}".lower()
        if "depth" in names or _THERMAL_NAME.search(names):
            return "depth" in names
        is_metres = samples.dtype.kind == "f"
        return is_metres or float(np.mean(samples[::4, ::4] == 0)) > _DEPTH_HOLE_SHARE


def stamp_of(message: Any) -> float:
    return seconds(message.header.stamp if hasattr(message, "header") else message.timestamp)


def video_codec(message: Any) -> str | None:
    """Name the codec of a video packet. None means that the message stands alone."""
    if hasattr(message, "step"):
        if not message.encoding and len(message.data) and not message.step:
            return "h264"  # DJI's Onboard SDK fills in nothing but the data
    elif bytes(message.data[:2]) in _JPEG_AND_PNG_STARTS:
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
        f"this is a depth image ({encoding.upper()}); if it is thermal, say so in its topic's name"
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
    channels, sample_type, to_bgr = _LAYOUTS[encoding]
    native = np.dtype(sample_type)
    samples: NDArray[Any] = _rows(message, message.step, height, width * channels * native.itemsize)
    if native.itemsize > 1:
        samples = samples.view(native.newbyteorder(">" if message.is_bigendian else "<"))
        samples = samples.astype(native)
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
    """Make 8-bit colour of colour or grey. Grey in any wider type of number is thermal."""
    if samples.dtype.kind not in "uif":
        raise ImageError(f"the picture holds {samples.dtype} samples, not numbers")
    if samples.dtype == np.uint8:
        is_grey = samples.ndim == 2
        return _convert(samples, cv2.COLOR_GRAY2BGR) if is_grey else np.ascontiguousarray(samples)
    if samples.ndim == 3 and np.array_equal(samples[..., 1:], samples[..., :-1], equal_nan=True):
        samples = samples[..., 0]
    if samples.ndim == 2:
        if (grey := white_hot(samples)) is None:
            raise ImageError("the thermal picture holds no temperatures")
        return _convert(grey, cv2.COLOR_GRAY2BGR)
    if samples.dtype != np.uint16:
        raise ImageError(f"the colour picture holds {samples.dtype} samples, not 8 or 16 bits")
    return np.ascontiguousarray(_high_byte(samples))
