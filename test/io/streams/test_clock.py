import pytest

from drone_autonomy.io.streams.clock import StreamClock


def times(clock, delays_s, first=0, rate=1.0):
    """Send ten frames a second, and give how late each one's time is said to be."""
    late_s = []
    for index, delay_s in enumerate(delays_s, first):
        sent_s = clock.sent_s(rate * index / 10, 100 + index / 10 + delay_s)
        late_s.append(None if sent_s is None else sent_s - 100 - index / 10)
    return late_s


def test_frames_that_were_held_up_keep_their_true_times():
    late_s = times(StreamClock(), [0, 0, 0.5, 0.4, 0.3, 0.2, 0.1, 0])
    assert late_s[1:] == pytest.approx([0] * 7, abs=0.002)


def test_the_old_frames_that_a_server_sends_first_are_passed_over():
    assert times(StreamClock(), [0.3, 0.2, 0.1, 0, 0]) == [None] * 4 + [pytest.approx(0, abs=1e-3)]


def test_a_burst_of_old_frames_with_no_times_of_their_own_is_not_taken_for_live():
    clock = StreamClock()
    assert [clock.sent_s(None, 100 + index / 1000) for index in range(15)] == [None] * 15
    assert clock.sent_s(None, 101.1) == pytest.approx(101.1)


def test_a_camera_whose_clock_runs_slow_is_followed_for_an_hour():
    clock = StreamClock()
    assert times(clock, [0] * 36_000, rate=0.999)[-1] == pytest.approx(0, abs=1e-3)
    assert not clock.is_behind


def test_a_camera_whose_clock_begins_again_is_followed():
    clock = StreamClock()
    clock.sent_s(500.0, 99.8)
    clock.sent_s(500.1, 99.9)
    assert times(clock, [0, 0]) == pytest.approx([0, 0])


def test_a_stream_that_stays_late_is_behind_but_one_late_frame_is_not():
    clock = StreamClock()
    times(clock, [0, 0, 3])
    assert not clock.is_behind
    times(clock, [3] * 25, first=3)
    assert clock.is_behind
