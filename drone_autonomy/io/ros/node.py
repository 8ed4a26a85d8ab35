"""What every node shares: settings, the lifecycle, topics as values, and diagnostics."""

import faulthandler
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from drone_autonomy.core.errors import InputError
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import NS_PER_S, from_message, to_message
from drone_autonomy.io.messages.topics import Topic
from drone_autonomy.io.ros.dialect import RCLPY, message_class, qos_profile
from drone_autonomy.io.ros.environment import LOOPBACK_PROFILE
from drone_autonomy.io.ros.parameters import declare_settings, is_setting, read_settings

DIAGNOSTICS_PERIOD_S = 1.0


@dataclass(frozen=True)
class Health:
    """A node's entry on `/diagnostics`. With neither an error nor a warning, all is well."""

    error: str = ""
    warning: str = ""
    values: Mapping[str, object] = field(default_factory=dict)


class Publisher:
    """Publishes a topic's values, or ready-made messages."""

    def __init__(self, topic: Topic, publisher: Any) -> None:
        self.topic = topic
        self.publisher = publisher

    def __call__(self, content: Any) -> None:
        is_value = type(content) is self.topic.value
        self.publisher.publish(to_message(content, RCLPY) if is_value else content)

    @property
    def subscribers(self) -> int:
        return int(self.publisher.get_subscription_count())


class AutonomyNode(LifecycleNode, ABC):  # type: ignore[misc]
    """A lifecycle node whose subclasses write `set_up` and `health`.

    Publishers, and whatever `set_up` adds to `resources`, last from configure to cleanup.
    The subscriptions, timers and services that it asks for exist only while the node is active.
    """

    dds_profile: ClassVar[Path] = LOOPBACK_PROFILE
    """The Fast DDS profile of the node's process. It must bind to loopback alone."""

    def __init__(self, name: str) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        declare_settings(self)
        self.settings = read_settings(self)
        self.resources = ExitStack()
        self.configured = False
        self.active = False
        self.refusal = ""
        """Why the last configure failed."""
        self._inputs: list[tuple[Callable[[], Any], Callable[[Any], Any]]] = []
        self._while_active = ExitStack()
        self._trouble = ""
        # A stepped or paused clock must not stop a heartbeat.
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._diagnostics = self.create_publisher(
            DiagnosticArray, topics.DIAGNOSTICS.name, qos_profile(topics.DIAGNOSTICS.qos)
        )
        self.create_timer(DIAGNOSTICS_PERIOD_S, self._diagnose, clock=self._steady_clock)
        self.add_on_set_parameters_callback(self._check_change)

    @abstractmethod
    def set_up(self) -> None:
        """Load what the node needs and name its topics. Raise InputError to refuse to start."""

    def health(self) -> Health:
        return Health()

    def making_progress(self) -> bool:
        """Say whether work that runs outside the callbacks is still moving."""
        return True

    def now_s(self) -> float:
        return int(self.get_clock().now().nanoseconds) / NS_PER_S

    def advertise(self, topic: Topic) -> Publisher:
        publisher = self.create_publisher(
            message_class(topic.type), topic.name, qos_profile(topic.qos)
        )
        self.resources.callback(self.destroy_publisher, publisher)
        return Publisher(topic, publisher)

    def subscribe(self, topic: Topic, callback: Callable[[Any], Any], *, raw: bool = False) -> None:
        """Call back with the topic's value, a standard type's message, or (`raw`) the bytes."""
        if topic.value is not None and not raw:
            callback = partial(self._receive_value, topic, callback)
        create = partial(
            self.create_subscription,
            message_class(topic.type),
            topic.name,
            callback,
            qos_profile(topic.qos),
            raw=raw,
        )
        self._add_input(create, self.destroy_subscription)

    def every(self, period_s: float, callback: Callable[[], Any]) -> None:
        create = partial(self.create_timer, period_s, callback, clock=self._steady_clock)
        self._add_input(create, self.destroy_timer)

    def serve(self, service: Any, name: str, callback: Callable[[Any, Any], Any]) -> None:
        create = partial(self.create_service, service, name, callback)
        self._add_input(create, self.destroy_service)

    def start(self) -> None:
        """Configure and activate, or raise InputError with the cause."""
        if self.trigger_configure() != TransitionCallbackReturn.SUCCESS:
            raise InputError(self.refusal)
        self.trigger_activate()

    def release(self) -> None:
        """Give up everything, from whatever state."""
        if self.active:
            self.on_deactivate(None)
        self.configured = False
        self._inputs.clear()
        self.resources.close()

    def on_configure(self, _state: Any) -> Any:
        faulthandler.cancel_dump_traceback_later()  # building a TensorRT engine is not a hang
        try:
            self.settings = read_settings(self)
            self.set_up()
        except Exception as error:  # noqa: BLE001 - rclpy would swallow it without a word
            if not isinstance(error, InputError | OSError):
                traceback.print_exc()
            self.refusal = str(error)
            self.release()
            return TransitionCallbackReturn.FAILURE
        self.configured, self.refusal = True, ""
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, _state: Any) -> Any:
        for create, destroy in self._inputs:
            self._while_active.callback(destroy, create())
        self.active = True
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _state: Any) -> Any:
        self.active = False
        self._while_active.close()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, _state: Any) -> Any:
        self.release()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_cleanup

    def _add_input(self, create: Callable[[], Any], destroy: Callable[[Any], Any]) -> None:
        self._inputs.append((create, destroy))
        if self.active:
            self._while_active.callback(destroy, create())

    def _receive_value(self, topic: Topic, callback: Callable[[Any], Any], message: Any) -> None:
        try:
            value = from_message(message, topic.value)
        except ValueError as error:
            warning = f"dropped a message on {topic.name}: {error}"
            self.get_logger().warning(warning, throttle_duration_sec=5)
        else:
            callback(value)

    def _check_change(self, parameters: list[Any]) -> Any:
        if self.configured and any(is_setting(parameter.name) for parameter in parameters):
            reason = "settings are read at configure: deactivate and clean up first"
            return SetParametersResult(successful=False, reason=reason)
        return SetParametersResult(successful=True)

    def _diagnose(self) -> None:
        health = self.health() if self.active else Health(self.refusal, "not active")
        trouble = health.error or health.warning
        if trouble and trouble != self._trouble:
            self.get_logger().warning(trouble)
        self._trouble = trouble
        level = DiagnosticStatus.WARN if health.warning else DiagnosticStatus.OK
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if health.error else level,
            name=self.get_fully_qualified_name(),
            hardware_id=self.get_namespace(),
            message=trouble or "ok",
            values=[KeyValue(key=key, value=str(value)) for key, value in health.values.items()],
        )
        self._diagnostics.publish(
            DiagnosticArray(header=RCLPY.header(self.now_s()), status=[status])
        )
