"""A node as a process: how it starts, what stops it, and what its exit status means."""

import faulthandler
import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import rclpy
from rclpy.signals import SignalHandlerOptions

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.ros.environment import (
    FAULT_VARIABLE,
    REFUSED,
    loopback_only,
    reuse_large_buffers,
)
from drone_autonomy.io.ros.node import AutonomyNode
from drone_autonomy.io.ros.spinner import Spinner

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
MAY_USE_NETWORK = ("perception", "player")
"""A camera may be on another computer. No node that takes an answer or an order ever may."""
POLL_S = 0.2
WATCHDOG_PERIOD_S = 1.0

N = TypeVar("N", bound=AutonomyNode)


def run_node(kind: type[N], done: Callable[[N], bool] = lambda _: False) -> None:
    """Run a node until a signal stops it, or until it is `done`."""
    # Until the node is up there is nothing to close, and a slow load should not delay an exit.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    reuse_large_buffers()
    try:
        node = _create(kind)
        if node.settings.ros.autostart:
            node.start()
    except InputError as error:
        rclpy.try_shutdown()
        sys.stderr.write(f"error: {error}\n")
        _leave_fault(str(error))
        sys.exit(REFUSED)
    try:
        _spin(node, done)
    except Exception as error:
        _leave_fault(f"a node crashed: {error!r}")
        raise
    finally:
        node.release()
        _destroy(node)
        faulthandler.cancel_dump_traceback_later()


def _leave_fault(fault: str) -> None:
    Path(os.environ.get(FAULT_VARIABLE, os.devnull)).write_text(fault, "utf-8")


def _create(kind: type[N]) -> N:
    """Start on the local host, and again on the network if the node's parameters ask for it."""
    inherited = dict(os.environ)
    os.environ.update(loopback_only(kind.dds_profile))
    node = _init(kind)
    if node.settings.ros.discovery == "localhost" or node.get_name() not in MAY_USE_NETWORK:
        return node
    _destroy(node)
    os.environ.clear()
    os.environ.update(inherited)
    return _init(kind)


def _init(kind: Callable[..., N]) -> N:
    # ROS refuses to start where it cannot write its log file. The console and /rosout remain.
    arguments = [*sys.argv, "--ros-args", "--disable-external-lib-logs"]
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    return kind()


def _destroy(node: AutonomyNode) -> None:
    node.destroy_node()
    rclpy.shutdown()


def _spin(node: N, done: Callable[[N], bool]) -> None:
    caught: list[int] = []  # an Event's lock could deadlock when two signals come together
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, _: caught.append(number))
    spinner = Spinner(node)
    fed_s = 0.0
    while not (caught or done(node)):
        if time.monotonic() - fed_s > WATCHDOG_PERIOD_S and node.making_progress():
            fed_s = time.monotonic()
            faulthandler.dump_traceback_later(node.settings.ros.hang_timeout_s, exit=True)
        spinner.spin_once(POLL_S)
    spinner.close()
