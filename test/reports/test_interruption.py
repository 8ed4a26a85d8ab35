import signal

from drone_autonomy.reports.interruption import Interruption


def test_a_signal_lets_a_write_finish_and_starts_no_more_work():
    written = []
    with Interruption() as interruption:
        for result in interruption.cut_short(iter([1, 2])):
            signal.raise_signal(signal.SIGTERM)
            written.append(result)
    assert (written, interruption.happened) == ([1], True)


def test_the_earlier_handler_is_put_back():
    before = signal.getsignal(signal.SIGINT)
    with Interruption() as interruption:
        assert list(interruption.cut_short(iter([1, 2]))) == [1, 2]
    assert (signal.getsignal(signal.SIGINT), interruption.happened) == (before, False)
