import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.streams.address import Stream, is_stream


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("rtsp://sam:SECRET@127.0.0.1:8554/main", "rtsp://127.0.0.1:8554"),
        (" RTSP://sam:SE@CRET@[::1]/main\n", "rtsp://[::1]"),
        ("rtsp://localhost/user=sam&password=SECRET&channel=1", "rtsp://localhost"),
        ("rtsp://sam:12/SECRET@127.0.0.1/main", "rtsp://..."),
        ("rtmp://127.0.0.1/live/SECRET", "rtmp://127.0.0.1"),
        ("srt://127.0.0.1:9000?passphrase=SECRET", "srt://127.0.0.1:9000"),
        ("/dev/v4l/by-id/usb-camera", "/dev/v4l/by-id/usb-camera"),
    ],
)
def test_an_address_shows_no_secret_wherever_it_keeps_it(text, shown):
    assert is_stream(text)
    assert str(stream := Stream.parse(text)) == repr(stream) == shown


@pytest.mark.parametrize(
    "start", ["rtps://sam:", "rtsp:/sam:", "rtsp//sam:", "sam:", "rtsp://sam:#", '"rtsp://sam:']
)
def test_a_mistyped_address_is_refused_without_repeating_it(start):
    text = f"{start}SECRET@127.0.0.1/main"
    assert is_stream(text)
    with pytest.raises(InputError, match="a stream's address is") as refusal:
        Stream.parse(text)
    assert "SECRET" not in str(refusal.value)


@pytest.mark.parametrize("text", ["/camera/image_raw", "DCIM//100", "C:/card", "sam@base.mp4"])
def test_topics_and_paths_are_not_addresses(text):
    assert not is_stream(text)


@settings(derandomize=True, database=None, max_examples=500)
@given(st.text("@:/?#[]%1a ", max_size=4), st.text("@:/?#[]%1a ", max_size=4))
def test_no_character_in_a_password_lets_it_show(before, after):
    with contextlib.suppress(InputError):
        assert "SECRET" not in str(Stream.parse(f"rtsp://sam:{before}SECRET{after}@127.0.0.1/main"))
