"""Runs a node's callbacks at a fraction of the cost of rclpy's executor.

That executor spends a millisecond of Python on each message, which at an IMU's rate is a large
share of a core. Here messages and timers go straight from a wait set to their callbacks, by
the calls that `rclpy.wait_for_message` and the executor make in both Humble and Jazzy.
"""

import time
from contextlib import suppress
from typing import Any

from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.impl.implementation_singleton import rclpy_implementation

from drone_autonomy.io.messages.convert import NS_PER_S

EVENTS_PERIOD_S = 1.0
"""How often rclpy may warn of a publisher or subscriber whose quality of service does not match."""


class Spinner:
    """For one node, on one thread. What is rare, such as a service call, is left to rclpy."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._events_due_s = 0.0

    def spin_once(self, timeout_s: float) -> None:
        """Wait for work, and do all that is ready: one message of each topic."""
        node = self._node
        topics, timers = list(node.subscriptions), list(node.timers)
        clients, services = list(node.clients), list(node.services)
        waits = rclpy_implementation.WaitSet(
            len(topics), 0, len(timers), len(clients), len(services), 0, node.context.handle
        )
        for add, entities in (
            (waits.add_subscription, topics),
            (waits.add_timer, timers),
            (waits.add_client, clients),
            (waits.add_service, services),
        ):
            for entity in entities:
                add(entity.handle)
        waits.wait(max(0, round(timeout_s * NS_PER_S)))

        topics, timers = _ready(waits, "subscription", topics), _ready(waits, "timer", timers)
        # An earlier callback of this round may have destroyed or cancelled a later one.
        for topic in (each for each in topics if each in node.subscriptions):
            if taken := topic.handle.take_message(topic.msg_type, topic.raw):
                topic.callback(taken[0])
        for timer in (each for each in timers if each in node.timers and each.is_ready()):
            timer.handle.call_timer()
            timer.callback()
        is_called = waits.get_ready_entities("service") or waits.get_ready_entities("client")
        if is_called or time.monotonic() > self._events_due_s:
            self._events_due_s = time.monotonic() + EVENTS_PERIOD_S
            self._run_executor()
            self._run_executor()  # a client's reply leaves its callback for the next round

    def close(self) -> None:
        self._executor.shutdown()

    def _run_executor(self) -> None:
        with suppress(TimeoutException):
            while True:
                task, _, _ = self._executor.wait_for_ready_callbacks(timeout_sec=0)
                task()
                task.result()  # raises what the callback raised


def _ready(waits: Any, kind: str, entities: list[Any]) -> list[Any]:
    pointers = waits.get_ready_entities(kind)
    return [each for each in entities if each.handle.pointer in pointers] if pointers else []
