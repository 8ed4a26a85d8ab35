"""A test's own node, and a drone's real processes as seen from it."""

import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import rclpy
from drone_autonomy_msgs.srv import AnswerAlert
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import Image

from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.decisions import Receipt
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import from_message
from drone_autonomy.io.ros.dialect import RCLPY, message_class, qos_profile
from drone_autonomy.io.ros.node import Publisher
from drone_autonomy.onboard.supervisor import NodeSupervisor
from test.waiting import PATIENCE_S, free_port, wait_for


def image_message(stamp_s, image):
    height, width = image.shape[:2]
    return Image(
        header=RCLPY.header(stamp_s),
        height=height,
        width=width,
        encoding="bgr8",
        step=3 * width,
        data=RCLPY.octets(image.tobytes()),
    )


@contextmanager
def repeating(action, period_s):
    """Call `action` at a steady rate, on a thread, until the block ends."""
    stop = threading.Event()

    def repeat():
        due_s = time.monotonic()
        while not stop.wait(due_s - time.monotonic()):
            due_s = max(due_s + period_s, time.monotonic())
            action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


class Probe(ExitStack):
    """A node that spins on a thread. Like `ros2 topic`, it speaks to any namespace."""

    def __init__(self):
        super().__init__()
        context = rclpy.Context()
        rclpy.init(args=[], context=context)
        self.callback(context.shutdown)
        self.node = rclpy.create_node("probe", context=context)
        self.callback(self.node.destroy_node)
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(self.node)
        self.enter_context(repeating(lambda: executor.spin_once(0.05), 0))

    def listen(self, topic, namespace="", heard=None):
        """Give a list that fills with the topic's values, or with its messages."""
        heard = [] if heard is None else heard

        def keep(message):
            heard.append(from_message(message, topic.value) if topic.value else message)

        qos = replace(topic.qos, depth=1000)
        name = f"{namespace}/{topic.name.lstrip('/')}"
        self.node.create_subscription(message_class(topic.type), name, keep, qos_profile(qos))
        return heard

    def advertise(self, topic, namespace=""):
        name = f"{namespace}/{topic.name}"
        kind = message_class(topic.type)
        return Publisher(topic, self.node.create_publisher(kind, name, qos_profile(topic.qos)))

    def call(self, service, name, **fields):
        client = self.node.create_client(service, name)
        assert client.wait_for_service(PATIENCE_S), f"nothing serves {name}"
        future = client.call_async(service.Request(**fields))
        wait_for(future.done)
        return future.result()


class Drone(ExitStack):
    """Starts the nodes, and keeps all that they say."""

    def __init__(self, probe, folder, namespace="/drone_1"):
        super().__init__()
        self.probe, self.folder, self.namespace = probe, folder, namespace
        self.home = folder / namespace.strip("/")
        self.states = self.listen(topics.STATE)
        self.alerts = self.listen(topics.ALERTS)
        self.decisions = self.listen(topics.DECISIONS)
        self.commands = self.listen(topics.FLIGHT_COMMAND)
        self._diagnostics = probe.listen(topics.DIAGNOSTICS)

    def start(self, *overrides, names=None, **options):
        apart = [f"radio.port={free_port()}", f"radio.key={self.folder / 'team.key'}"]
        self.settings = load_settings(None, [f"recorder.folder={self.folder}", *apart, *overrides])
        self.nodes = self.enter_context(
            NodeSupervisor(self.settings, names, namespace=self.namespace, **options)
        )

    def listen(self, topic, heard=None):
        return self.probe.listen(topic, self.namespace, heard)

    def advertise(self, topic):
        return self.probe.advertise(topic, self.namespace)

    def wait_for_state(self, **expected):
        """Wait for a state like this that is sent from now on."""
        start = len(self.states)

        def match():
            self.nodes.check()
            return next((s for s in self.states[start:] if replace(s, **expected) == s), None)

        return wait_for(match)

    def answer(self, alert_id, verdict, **fields):
        name = f"{self.namespace}/{topics.ANSWER_ALERT}"
        reply = self.probe.call(AnswerAlert, name, alert_id=alert_id, verdict=verdict, **fields)
        return from_message(reply, Receipt)

    def diagnosis(self, node):
        """Give a node's last diagnostics as a dict, with its `message`."""
        for array in reversed(self._diagnostics):
            for status in array.status:
                if status.name == f"{self.namespace}/{node}":
                    values = {entry.key: entry.value for entry in status.values}
                    return {"message": status.message, "level": status.level, **values}
        return {"message": ""}

    def recordings(self):
        return sorted((self.home / "flights").iterdir())
