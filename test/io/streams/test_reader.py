import time
from contextlib import closing

import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.io.messages.records import DecisionInput
from drone_autonomy.io.opening import ReadOptions, open_recording
from drone_autonomy.io.recording import Shot
from drone_autonomy.io.streams import recording
from drone_autonomy.io.streams.address import Stream
from drone_autonomy.io.streams.reader import StreamReader
from test.io.streams.server import PASSWORD, Sender, number_of
from test.waiting import PATIENCE_S, free_port, wait_for


def reading(url):
    return closing(StreamReader(Stream.parse(url)))


def assert_live(reader, camera):
    pictures = [wait_for(lambda: reader.take(1)) for _ in range(5)]
    numbers = [number_of(picture.image) for picture in pictures]
    assert numbers == sorted(set(numbers))
    assert not any(picture.fault for picture in pictures)
    assert pictures[-1].stamp_s == pytest.approx(camera.sent_s[numbers[-1]], abs=1.0)


@pytest.mark.parametrize(
    ("scheme", "codec"),
    [("rtsp", "libx264"), ("rtsp", "libx265"), ("rtmp", "libx264"), ("srt", "libx264")],
)
def test_each_protocol_gives_live_frames(stream_server, scheme, codec):
    camera = stream_server.camera(codec=codec, sound=True)
    with reading(stream_server.url(scheme)) as reader:
        wait_for(lambda: reader.connected or "PyAV lacks" in reader.silence)
        if not reader.connected:
            pytest.skip(reader.silence)
        assert_live(reader, camera)


@pytest.mark.parametrize("container", ["mpegts", "h264"])
def test_udp_gives_live_frames_with_or_without_times_of_its_own(container):
    url = f"udp://127.0.0.1:{free_port()}"
    with (
        Sender(f"{url}?localaddr=127.0.0.1", container, sound=container == "mpegts") as camera,
        reading(url) as reader,
    ):
        assert_live(reader, camera)


def test_a_slow_taker_gets_the_newest_frame(stream_server):
    stream_server.camera()
    with reading(stream_server.url()) as reader:
        first = number_of(reader.take(PATIENCE_S).image)
        wait_for(lambda: reader.frames.replaced >= 5)
        assert number_of(reader.take(PATIENCE_S).image) > first + 5


def test_a_server_that_is_killed_is_named_and_found_again(stream_server):
    camera = stream_server.camera()
    with reading(stream_server.url()) as reader:
        assert_live(reader, camera)
        stream_server.kill()
        wait_for(lambda: "refused" in reader.silence)
        reader.take(0)
        stream_server.start()
        assert_live(reader, camera)


def test_frames_after_a_lost_one_are_damaged_until_the_next_keyframe(stream_server):
    camera = stream_server.camera()
    with reading(stream_server.url()) as reader:
        reader.take(PATIENCE_S)
        camera.lose = lambda index: index % 20 == 13
        assert wait_for(lambda: reader.take(PATIENCE_S).fault) == "the video is damaged"
        camera.lose = lambda _index: False
        wait_for(lambda: not reader.take(PATIENCE_S).fault)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"password": "wrong-secret"}, "user name or password"), ({"path": "other"}, "nothing at")],
)
def test_a_mistaken_address_is_refused_with_its_cause(stream_server, monkeypatch, changes, cause):
    monkeypatch.setattr(recording, "FIRST_CONNECTION_S", 3)
    stream = Stream.parse(stream_server.url(**changes))
    with (
        pytest.raises(InputError, match=cause) as refusal,
        open_recording(stream, GeoSettings(), ReadOptions()) as opened,
    ):
        next(opened.items)
    assert "secret" not in str(refusal.value)


def test_a_recording_ticks_through_a_stall_and_its_time_only_rises(stream_server):
    camera, stamps_s = stream_server.camera(), []

    def next_of(kind):
        for item in opened.items:
            stamps_s.append(item.frame.stamp_s if isinstance(item, Shot) else item.stamp_s)
            if isinstance(item, kind):
                return item
        return None

    with open_recording(Stream.parse(stream_server.url()), GeoSettings(), ReadOptions()) as opened:
        assert next_of(Shot).frame.stamp_s == pytest.approx(time.time(), abs=PATIENCE_S)
        camera.paused = True
        fault = next_of(DecisionInput).input.camera_fault
        assert fault == f"the stream rtsp://{stream_server.rtsp} has stalled"
        camera.paused = False
        next_of(Shot)
    assert stamps_s == sorted(stamps_s)
    assert PASSWORD not in repr(opened)


def test_packets_that_give_no_picture_lead_to_a_new_connection(stream_server, monkeypatch):
    monkeypatch.setattr("drone_autonomy.io.streams.reader.KEYFRAME_TIMEOUT_S", 0.5)
    camera = stream_server.camera(codec="libx265")
    wait_for(lambda: len(camera.sent_s) > 2)
    camera.lose = lambda index: index % 10 == 0
    with reading(stream_server.url()) as reader:
        wait_for(lambda: reader.connections > 1)
        assert reader.take(0) is None


def test_a_device_that_is_not_there_is_named():
    with reading("/dev/video250") as reader:
        wait_for(lambda: "/dev/video250 cannot be read (No such file" in reader.silence)
