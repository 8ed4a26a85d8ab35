import array
import contextlib
import struct
import zlib
from fractions import Fraction
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_autonomy.io.messages.images import ImageDecoder, ImageError, decode_file, displayable

HEADER = SimpleNamespace(stamp=SimpleNamespace(sec=7, nanosec=500_000_000), frame_id="camera")
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def scene(width=64, height=48):
    x, y = np.meshgrid(np.linspace(0, 1, width), np.linspace(0, 1, height))
    return np.dstack([40 + 60 * x, 90 + 60 * y, 220 - 50 * x]).astype(np.uint8)


def raw(samples, encoding, *, size=None, padding=0, bigendian=False):
    rows = np.frombuffer(samples.tobytes(), np.uint8).reshape(len(samples), -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
    height, width = size or samples.shape[:2]
    return SimpleNamespace(
        header=HEADER,
        height=height,
        width=width,
        encoding=encoding,
        is_bigendian=bigendian,
        step=rows.shape[1],
        data=array.array("B", rows.tobytes()),
    )


def compressed(data, declared, second=0):
    header = SimpleNamespace(stamp=SimpleNamespace(sec=second, nanosec=0), frame_id="")
    return SimpleNamespace(header=header, format=declared, data=np.frombuffer(data, np.uint8))


def decode(message, topic=""):
    return ImageDecoder(topic).decode(message)[0].image


def mosaic(image, pattern):
    samples = np.zeros(image.shape[:2], np.uint8)
    for (row, column), colour in zip(np.ndindex(2, 2), pattern, strict=True):
        samples[row::2, column::2] = image[row::2, column::2, "bgr".index(colour)]
    return samples


def semi_planar(image, encoding):
    height, width = image.shape[:2]
    planes = cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420)
    u, v = planes[height:].reshape(2, -1)
    colour = np.stack([u, v] if encoding == "nv12" else [v, u], axis=1)
    return np.vstack([planes[:height], colour.reshape(-1, width)])


ENCODERS = {
    "bgr8": lambda image: image,
    "8UC3": lambda image: image,
    "rgb8": lambda image: image[..., ::-1],
    "bgra8": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2BGRA),
    "rgba8": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2RGBA),
    "rgb16": lambda image: image[..., ::-1].astype("<u2") * 257,
    "yuv422": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2YUV_UYVY),
    "uyvy": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2YUV_UYVY),
    "yuv422_yuy2": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2YUV_YUY2),
    "yuyv": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2YUV_YUY2),
    "nv12": lambda image: semi_planar(image, "nv12"),
    "nv21": lambda image: semi_planar(image, "nv21"),
    "bayer_rggb8": lambda image: mosaic(image, "rggb"),
    "bayer_bggr8": lambda image: mosaic(image, "bggr"),
    "bayer_gbrg8": lambda image: mosaic(image, "gbrg"),
    "bayer_grbg16": lambda image: mosaic(image, "grbg").astype("<u2") * 257,
}


@pytest.mark.parametrize("encoding", ENCODERS)
@pytest.mark.parametrize("padding", [0, 5])
def test_every_encoding_gives_the_same_picture_whatever_the_row_padding(encoding, padding):
    message = raw(ENCODERS[encoding](scene()), encoding, size=(48, 64), padding=padding)
    assert cv2.absdiff(decode(message), scene()).max() <= 5


@pytest.mark.parametrize("encoding", ENCODERS)
def test_an_odd_size_is_kept(encoding):
    samples = ENCODERS[encoding](scene())
    if encoding.startswith("nv"):
        samples = np.delete(samples, 47, axis=0)
    picture = decode(raw(samples, encoding, size=(47, 63)))
    assert picture.shape == (47, 63, 3)
    assert cv2.absdiff(picture, scene()[:47, :63])[:, :-1].max() <= 5


def test_nv12_whose_step_counts_the_colour_plane():
    message = raw(semi_planar(scene(), "nv12"), "nv12", size=(48, 64))
    message.step = 96
    assert cv2.absdiff(decode(message), scene()).max() <= 5


def test_bgr8_is_not_copied_and_keeps_its_stamp():
    message = raw(scene(), "bgr8")
    ((stamp_s, image, _),) = ImageDecoder().decode(message)
    assert stamp_s == 7.5
    assert np.shares_memory(image, np.frombuffer(message.data, np.uint8))


@pytest.mark.parametrize("encoding", ["mono16", "16UC1"])
@pytest.mark.parametrize("order", ["<u2", ">u2"])
def test_a_warm_body_stands_out_despite_a_dead_and_a_stuck_pixel(encoding, order):
    counts = np.random.default_rng(0).normal(28_500, 60, (120, 160))
    counts[50:54, 70:73] = 30_500
    counts[0, 0], counts[2, 2] = 0, 65_535
    picture = decode(raw(counts.astype(order), encoding, bigendian=order == ">u2"))
    assert picture[50:54, 70:73].min() == 255
    assert np.median(picture) < 160
    assert picture[60:].std() > 10


def test_an_even_thermal_scene_is_not_stretched_into_noise():
    counts = np.random.default_rng(0).normal(28_500, 3, (120, 160)).astype("<u2")
    assert decode(raw(counts, "mono16")).std() < 4


def degrees():
    scene = np.random.default_rng(0).normal(-4, 0.6, (120, 160))
    scene[50:54, 70:73] = 20
    return scene


@pytest.mark.parametrize(
    "readings",
    [
        degrees(),
        (degrees() + 273.15).astype("f"),
        (degrees() * 100).astype(np.int16),
        np.dstack([degrees() / 30 + 0.3] * 3).astype("f"),
        np.where(np.eye(120, 160), np.nan, degrees()).astype("f"),
        np.where(np.eye(120, 160), -9999, degrees()).astype("f"),
    ],
    ids=["celsius", "kelvin", "hundredths", "from 0 to 1", "nan", "no data"],
)
def test_a_tiff_in_any_unit_of_temperature_is_white_hot(readings):
    plain = [cv2.IMWRITE_TIFF_COMPRESSION, 1]
    picture = (
        displayable(readings)
        if readings.ndim == 3
        else decode_file(cv2.imencode(".tif", readings, plain)[1].tobytes())
    )
    assert picture[50:54, 70:73].min() == 255
    assert np.median(picture) < 160
    assert picture[60:, :50].std() > 8


def test_floats_are_thermal_on_a_topic_that_says_so_and_only_if_they_are_numbers():
    assert decode(raw(degrees().astype("<f4"), "32FC1"), "/thermal/image")[51, 71, 0] == 255
    with pytest.raises(ImageError, match="no temperatures"):
        displayable(np.full((8, 8), np.nan))


def test_depth_is_refused_by_name():
    ranges = np.full((8, 8), 1500, "<u2")
    with_holes = ranges * (np.arange(8) > 3).astype("<u2")
    for message, topic in [
        (raw(ranges.astype("<f4"), "32FC1"), ""),
        (raw(ranges, "16UC1"), "/camera/depth/image_raw"),
        (raw(with_holes, "16UC1"), "/image"),
        (compressed(bytes(40), "16UC1; compressedDepth"), ""),
    ]:
        with pytest.raises(ImageError, match="depth image"):
            decode(message, topic)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"step": 100}, "step is 100"),
        ({"data": bytes(30)}, "data has 30 bytes"),
        ({"width": 0}, "empty"),
        ({"width": 60_000, "height": 60_000}, "over the limit"),
        ({"encoding": "cmyk"}, "'cmyk' is not supported"),
    ],
)
def test_a_malformed_image_names_its_fault(change, cause):
    with pytest.raises(ImageError, match=cause):
        decode(SimpleNamespace(**vars(raw(scene(), "bgr8")) | change))


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("declared", ["jpeg", "png", "", "rgb8; jpeg compressed bgr8", "h264"])
def test_a_compressed_image_is_decoded_by_content(suffix, declared):
    data = cv2.imencode(suffix, scene())[1].tobytes()
    assert cv2.absdiff(decode(compressed(data, declared)), scene()).max() <= 5


def test_half_a_jpeg_is_refused_rather_than_searched():
    noise = np.random.default_rng(0).integers(0, 255, (200, 200, 3), np.uint8)
    data = cv2.imencode(".jpg", noise)[1].tobytes()
    with pytest.raises(ImageError, match="not a whole picture"):
        decode(compressed(data[: len(data) // 2], "jpeg"))


def test_a_small_file_that_claims_a_huge_picture_is_refused():
    data = bytearray(cv2.imencode(".png", scene())[1].tobytes())
    data[16:24] = struct.pack(">II", 30_000, 30_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(ImageError, match="over the limit"):
        decode(compressed(bytes(data), "png"))


def video_packets(encoder, declared):
    """Twenty frames that grow brighter, with a keyframe every ten and B-frames between."""
    context = av.CodecContext.create(encoder, "w")
    context.width, context.height, context.pix_fmt = 64, 48, "yuv420p"
    context.time_base = Fraction(1)
    options = "keyint=10:min-keyint=10:scenecut=0:repeat-headers=1:open-gop=0"
    context.options = {"x264-params": options, "x265-params": f"{options}:log-level=none"}
    packets = []
    for index in range(20):
        frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 10 * index, np.uint8), "bgr24")
        frame.pts = index
        packets += context.encode(frame)
    packets += context.encode(None)
    return [compressed(bytes(packet), declared, packet.pts) for packet in packets]


@pytest.mark.parametrize(("encoder", "declared"), [("libx264", "h264"), ("libx265", "h265")])
def test_a_stream_that_starts_between_keyframes_decodes_from_the_next(encoder, declared):
    decoder = ImageDecoder()
    pictures = [decoder.decode(message) for message in video_packets(encoder, declared)[3:]]
    pictures = [picture for some in [*pictures, decoder.drain()] for picture in some]
    assert [picture.stamp_s for picture in pictures] == list(range(10, 20))
    assert all(abs(image.mean() - 10 * stamp_s) < 5 for stamp_s, image, _ in pictures)


@pytest.mark.parametrize(
    ("encoder", "encoding", "size", "piece_bytes"),
    [
        ("libx264", "h264", (48, 64), 9999),
        ("libx264", "h264", (0, 0), 7),
        ("libx264", "", (0, 0), 7),
        ("libx265", "H265", (0, 0), 9999),
    ],
)
def test_video_inside_image_messages_is_decoded_however_it_was_cut(
    encoder, encoding, size, piece_bytes
):
    decoder, pictures = ImageDecoder(), []
    for packet in video_packets(encoder, ""):
        for start in range(0, len(packet.data), piece_bytes):
            fields = {"header": packet.header, "encoding": encoding, "step": 0}
            data = packet.data[start : start + piece_bytes]
            pictures += decoder.decode(
                SimpleNamespace(**fields, height=size[0], width=size[1], data=data)
            )
    pictures += decoder.drain()
    assert [picture.stamp_s for picture in pictures] == list(range(20))
    assert all(abs(image.mean() - 10 * stamp_s) < 5 for stamp_s, image, _ in pictures)


def test_a_foxglove_packet_has_its_own_stamp_field_and_another_codec_is_named():
    decoder = ImageDecoder()
    packet = SimpleNamespace(timestamp=HEADER.stamp, format="h264")
    packet.data = video_packets("libx264", "")[0].data
    assert (decoder.decode(packet) or decoder.drain())[0].stamp_s == 7.5
    packet.format = "vp9"
    with pytest.raises(ImageError, match="codec 'vp9' is not supported"):
        decoder.decode(packet)


@seeded
@given(
    st.sampled_from([*ENCODERS, "mono8", "mono16", "16UC1"]),
    st.integers(0, 9),
    st.integers(0, 9),
    st.integers(0, 60),
    st.integers(0, 900),
)
def test_any_raw_message_gives_its_size_or_an_image_error(encoding, width, height, step, length):
    fields = {"width": width, "height": height, "step": step, "data": b"\x55" * length}
    with contextlib.suppress(ImageError):
        picture = decode(SimpleNamespace(**vars(raw(scene(), encoding)) | fields))
        assert (picture.shape, picture.dtype) == ((height, width, 3), np.uint8)


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@seeded
@given(st.sampled_from([".jpg", ".png", ".tiff", ".bmp"]), st.integers(0, 300), st.binary())
def test_any_damage_to_a_file_gives_a_picture_or_an_image_error(suffix, offset, damage):
    data = bytearray(cv2.imencode(suffix, scene(16, 16))[1].tobytes())
    data[offset : offset + len(damage)] = damage
    with contextlib.suppress(ImageError):
        assert decode(compressed(bytes(data), "jpeg")).shape[2] == 3
