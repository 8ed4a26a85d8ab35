import pytest
import rclpy
from drone_autonomy_msgs.srv import AnswerAlert
from rclpy.duration import Duration
from std_msgs.msg import String

from drone_autonomy.io.messages.topics import LATCHED
from drone_autonomy.io.ros.dialect import qos_profile
from drone_autonomy.io.ros.spinner import Spinner
from test.waiting import wait_for


@pytest.fixture
def node(ros_domain):
    context = rclpy.Context()
    rclpy.init(args=[], context=context)
    node = rclpy.create_node("spun", context=context)
    yield node
    node.destroy_node()
    context.shutdown()


def spin_until(node, condition):
    spinner = Spinner(node)
    wait_for(lambda: spinner.spin_once(0.05) or condition())
    spinner.close()


def test_messages_timers_services_and_replies_all_reach_their_callbacks(node):
    def answer(request, response):
        response.message = request.note
        return response

    def ask(message):
        call = client.call_async(AnswerAlert.Request(note=message.data))
        call.add_done_callback(lambda done: replies.append(done.result().message))

    replies, publisher = [], node.create_publisher(String, "word", 1)
    client = node.create_client(AnswerAlert, "echo")
    node.create_service(AnswerAlert, "echo", answer)
    node.create_subscription(String, "word", ask, 1)
    node.create_timer(0.01, lambda: publisher.publish(String(data="round trip")))
    spin_until(node, lambda: replies)
    assert replies[0] == "round trip"


def test_what_an_earlier_callback_destroyed_or_cancelled_is_not_called(node):
    def end_the_rest(_message):
        node.destroy_subscription(second)
        node.destroy_timer(destroyed)
        cancelled.cancel()
        called.append("first")

    called, latched = [], qos_profile(LATCHED)
    publisher = node.create_publisher(String, "word", latched)
    node.create_subscription(String, "word", end_the_rest, latched)
    second = node.create_subscription(String, "word", called.append, latched)
    destroyed, cancelled = (node.create_timer(0.001, lambda: called.append("timer")) for _ in "ab")
    wait_for(lambda: publisher.get_subscription_count() == 2)
    publisher.publish(String())
    wait_for(lambda: publisher.wait_for_all_acked(Duration()) and cancelled.is_ready())
    spin_until(node, lambda: called)
    assert called == ["first"]


def test_an_error_in_a_service_is_not_swallowed(node):
    client = node.create_client(AnswerAlert, "broken")
    node.create_service(AnswerAlert, "broken", lambda _request, _response: 1 / 0)
    node.create_timer(0.01, lambda: client.call_async(AnswerAlert.Request()))
    with pytest.raises(ZeroDivisionError):
        spin_until(node, bool)
