import contextlib
from fractions import Fraction
from functools import cache

import av
import cv2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_autonomy.io.frame_decoder import REFRESH_FRAMES, FrameDecoder
from test.io.made import noise

LAND = cv2.GaussianBlur(noise(width=900, height=64), (0, 0), 1.5)
NO_B_FRAMES = "bframes=0"


@cache
def packets_of(encoder, options, count=30):
    context = av.CodecContext.create(encoder, "w")
    context.width, context.height, context.pix_fmt = 96, 64, "yuv420p"
    context.time_base = Fraction(1, 10)
    options = f"keyint=10:min-keyint=10:scenecut=0:open-gop=0:{options}"
    context.options = {"x264-params": options, "x265-params": f"{options}:log-level=none"}
    packets = []
    for index in range(count):
        frame = av.VideoFrame.from_ndarray(LAND[:, 2 * index :][:, :96].copy(), "bgr24")
        frame.pts = index
        packets += context.encode(frame)
    return [(packet.pts, bytes(packet)) for packet in packets + context.encode(None)]


def faults(codec, packets):
    """Give, for each frame that is decoded, whether it is said to be damaged."""
    decoder, frames = FrameDecoder(av.CodecContext.create(codec, "r")), []
    for pts, data in packets:
        packet = av.Packet(data)
        packet.pts = pts
        with contextlib.suppress(av.FFmpegError):
            frames += decoder.decode(packet)
    return {frame.pts: bool(fault) for frame, fault in frames + decoder.decode(None)}


@pytest.mark.parametrize(
    "options",
    [
        NO_B_FRAMES,
        "bframes=3:b-pyramid=normal",
        "bframes=2:b-pyramid=none:open-gop=1",
        "slices=3:keyint=100",
        "interlaced=1",
        f"cqm4={','.join(map(str, range(9, 25)))}",
    ],
)
def test_whole_video_is_never_called_damaged(options):
    assert faults("h264", packets_of("libx264", options)) == dict.fromkeys(range(30), False)


@pytest.mark.parametrize(("encoder", "codec"), [("libx264", "h264"), ("libx265", "hevc")])
def test_a_lost_packet_taints_the_frames_up_to_the_next_keyframe(encoder, codec):
    packets = packets_of(encoder, NO_B_FRAMES)
    found = faults(codec, packets[:13] + packets[14:])
    assert [pts for pts, damaged in found.items() if damaged] == list(range(14, 20))


def test_a_packet_that_was_cut_short_taints_them_too():
    packets = list(packets_of("libx264", f"{NO_B_FRAMES}:cabac=0"))
    packets[10] = 10, packets[10][1][:-300]
    found = faults("h264", packets)
    assert [pts for pts, damaged in found.items() if damaged] == list(range(10, 20))


def test_video_with_no_keyframes_can_be_joined_late_and_heals_in_time():
    packets = packets_of("libx264", f"{NO_B_FRAMES}:intra-refresh=1:ref=1", REFRESH_FRAMES + 60)
    found = faults("h264", packets[3:50] + packets[51:])
    assert (found[40], found[51], found[REFRESH_FRAMES + 55]) == (False, True, False)


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(st.integers(0, 40), st.binary(min_size=1, max_size=12))
def test_any_damage_to_the_headers_is_survived(offset, damage):
    packets = list(packets_of("libx264", NO_B_FRAMES))
    data = packets[10][1]
    packets[10] = 10, data[:offset] + damage + data[offset + len(damage) :]
    found = faults("h264", packets)
    assert found.keys() >= set(range(21, 30))
