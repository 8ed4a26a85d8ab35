import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.pictures import read_image
from drone_autonomy.lab.training.parallel import streamed


def test_results_come_in_order_from_several_workers():
    assert list(streamed(abs, range(-20, 0), workers=2)) == list(range(20, 0, -1))


def test_a_users_mistake_in_a_worker_is_raised_as_it_was():
    with pytest.raises(InputError, match="is not an image"):
        list(streamed(read_image, [Path(__file__)], workers=1))


def test_a_worker_that_dies_is_not_waited_for():
    with pytest.raises(ChildProcessError, match="died"):
        list(streamed(os._exit, [1], workers=1))


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)]
)
def test_a_signal_ends_workers_that_would_run_for_hours(send, number):
    program = """
import signal, time
from drone_autonomy.lab.training.parallel import streamed
signal.signal(signal.SIGTERM, signal.default_int_handler)
try:
    for _ in streamed(time.sleep, [0, 9999, 9999], workers=2):
        print(flush=True)
except KeyboardInterrupt:
    pass
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], start_new_session=True, **pipes) as run:
        run.stdout.readline()
        send(run.pid, number)
        # The pipes close only when every process that inherited them has ended.
        assert run.communicate(timeout=60)[1] == b""
