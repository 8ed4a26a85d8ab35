"""Tests wait on conditions, so that a busy machine makes them slower and not wrong."""

import socket
import time

PATIENCE_S = 60


def wait_for(condition, patience_s=PATIENCE_S):
    """Give the condition's first true result."""
    deadline_s = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, "waited in vain"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
