import resource
from collections import Counter

import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import (
    Action,
    Alert,
    Answer,
    Authority,
    Mode,
    Priority,
    Supervision,
    Verdict,
)
from drone_autonomy.io.bags.bag import Bag
from drone_autonomy.io.journal import Journal
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.topics import Topic
from drone_autonomy.io.ros.dialect import RCLPY, message_class
from test.nodes import repeating
from test.onboard.scripted import SNOW, seeing
from test.waiting import wait_for

PATIENT = (
    "decision.stale_after_s=30",
    "decision.lost_after_s=60",
    "decision.answer_timeout_s=600",
    "decision.max_frame_age_s=30",
)


def start(drone, *overrides, **options):
    drone.start(*PATIENT, *overrides, names=["decision"], **options)


def about_people(alerts):
    return [alert for alert in alerts if alert.sighting is not None]


def test_an_answer_is_journalled_and_obeyed_and_a_mistaken_one_is_explained(drone):
    start(drone)
    with seeing(drone, {1: 0.95}, SNOW):
        alert_id = drone.wait_for_state(mode=Mode.AWAITING_OPERATOR).target_alert
        assert "confirm, reject" in drone.answer(alert_id, "maybe").message
        assert not drone.answer("no such alert", "confirm").accepted
        assert drone.answer(alert_id, "Confirm", operator_name="Zoë", answer_id="7").accepted
        wait_for(lambda: drone.commands and drone.commands[-1].action is Action.TRACK)
    drone.nodes.stop()
    journal = Journal(drone.home / "journal.sqlite")
    assert Answer(alert_id, Verdict.CONFIRM, "Zoë", id="7") in journal.read(Answer)
    assert [alert.verdict for alert in about_people(journal.read(Alert))] == [Verdict.CONFIRM]


def test_open_alerts_are_back_once_after_a_kill_and_the_old_target_is_not_followed(drone):
    start(drone)
    with seeing(drone, {1: 0.95, 2: 0.5}):
        drone.wait_for_state(mode=Mode.TRACKING)
        wait_for(lambda: len({alert.id for alert in about_people(drone.alerts)}) == 2)
    before = {alert.id for alert in about_people(drone.alerts)}
    drone.nodes.processes["decision"].kill()

    drone.wait_for_state(mode=Mode.SEARCHING)
    wait_for(lambda: drone.commands[-1].action is Action.SEARCH)
    heard = drone.listen(topics.ALERTS)
    wait_for(lambda: {alert.id for alert in heard} >= before)
    restored = about_people(heard)
    assert sorted(alert.id for alert in restored) == sorted(before)
    assert all(alert.open and alert.pictures for alert in restored)
    with seeing(drone, {1: 0.95, 2: 0.5}):
        drone.wait_for_state(mode=Mode.TRACKING)
        assert all(drone.answer(alert_id, "reject").accepted for alert_id in before)
    assert {alert.id for alert in about_people(drone.alerts)} == before


def test_a_late_subscriber_gets_each_open_alert_once_however_many_there_are(drone):
    count = 12 * topics.ALERTS.qos.depth
    journal = Journal(drone.home / "journal.sqlite")
    journal.write(
        *(Alert(f"a-{n}", 1, 0, 0, "AR3", Priority.LOW, "", sighting=n) for n in range(count))
    )
    journal.close()
    start(drone, "decision.startup_s=60")
    wait_for(lambda: len({alert.id for alert in about_people(drone.alerts)}) == count)
    late = drone.listen(topics.ALERTS)
    wait_for(lambda: len({alert.id for alert in about_people(late)}) == count)
    assert set(Counter(alert.id for alert in about_people(late)).values()) == {1}


def test_alerts_go_on_when_the_disk_fills_in_flight(drone):
    start(drone)
    wait_for(lambda: drone.diagnosis("decision").get("recording"))
    resource.prlimit(drone.nodes.processes["decision"].pid, resource.RLIMIT_FSIZE, (1, -1))
    assert_alerts_without_a_disk(drone)


def test_alerts_go_on_when_the_folder_cannot_be_written_at_all(drone):
    start(drone, "recorder.folder=/dev/null/flights", environment={"ROS_LOG_DIR": "/dev/null/log"})
    assert_alerts_without_a_disk(drone)


def assert_alerts_without_a_disk(drone):
    with seeing(drone, {1: 0.95}, SNOW):
        wait_for(lambda: "recording has stopped" in drone.diagnosis("decision")["message"])
        alert = wait_for(lambda: about_people(drone.alerts))[0]
        assert drone.answer(alert.id, "confirm").accepted
        drone.wait_for_state(mode=Mode.TRACKING)
        wait_for(lambda: "journal" in drone.diagnosis("decision")["message"])


def test_a_rule_file_that_fails_its_check_is_refused(drone, tmp_path, capfd):
    paragraphs = Decider(Settings().decision).rules.text.split("\n\n")
    rules = tmp_path / "without_ar2.ears"
    rules.write_text("\n\n".join(text for text in paragraphs if not text.startswith("AR2")))
    start(drone, f"decision.rules={rules}")
    with pytest.raises(InputError, match="decision node refused"):
        drone.nodes.wait()
    assert rules.name in capfd.readouterr().err


def test_a_misspelt_parameter_is_refused(drone, capfd):
    start(drone, ros_args=["-p", "decision.detect_treshold:=0.8"])
    with pytest.raises(InputError):
        drone.nodes.wait()
    assert "decision.detect_threshold" in capfd.readouterr().err


def test_a_lifecycle_manager_can_change_a_setting_between_flights(drone, probe):
    def change_state(*transitions):
        for number in transitions:
            name = f"{drone.namespace}/decision/change_state"
            assert probe.call(ChangeState, name, transition=Transition(id=number)).success

    def set_threshold(value):
        parameter = Parameter("decision.detect_threshold", value=value).to_parameter_msg()
        name = f"{drone.namespace}/decision/set_parameters"
        return probe.call(SetParameters, name, parameters=[parameter]).results[0].successful

    start(drone, "ros.autostart=false", ros_args=["-p", "decision.detect_threshold:=0.75"])
    name = f"{drone.namespace}/decision/get_parameters"
    reply = probe.call(GetParameters, name, names=["decision.stale_after_s"])
    assert reply.values[0].double_value == 30
    assert not drone.states
    change_state(Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE)
    drone.wait_for_state(detect_threshold=0.75)
    assert not set_threshold(0.8)
    change_state(Transition.TRANSITION_DEACTIVATE, Transition.TRANSITION_CLEANUP)
    assert set_threshold(0.8)
    change_state(Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE)
    drone.wait_for_state(detect_threshold=0.8)


def test_time_outs_follow_simulated_time(drone, probe):
    clock = Topic("clock", "rosgraph_msgs/msg/Clock")
    send, now_s = probe.advertise(clock), 10.0
    start(drone, ros_args=["-p", "use_sim_time:=true"])
    with (
        repeating(lambda: send(message_class(clock.type)(clock=RCLPY.time(now_s))), 0.05),
        seeing(drone, {1: 0.82}, SNOW, lambda: now_s),
    ):
        drone.wait_for_state(mode=Mode.AWAITING_OPERATOR, stamp_s=10.0)
        now_s = 700.0
        drone.wait_for_state(mode=Mode.SEARCHING, stamp_s=700.0)


def test_a_pilot_who_took_over_before_the_start_gets_alerts_and_no_commands(drone):
    drone.advertise(topics.AUTHORITY)(Authority(manual=True, reason="the pilot flies"))
    start(drone)
    drone.wait_for_state(mode=Mode.MANUAL)
    with seeing(drone, {1: 0.95}):
        wait_for(lambda: about_people(drone.alerts))
        drone.wait_for_state(mode=Mode.MANUAL)
    assert {command.action for command in drone.commands} <= {Action.SEARCH}


def test_always_ask_outlives_a_kill_and_a_new_search_gets_no_old_picture(drone):
    start(drone)
    supervise = drone.advertise(topics.SUPERVISION)
    with repeating(lambda: supervise(Supervision(always_ask=True, search="monday")), 0.1):
        drone.wait_for_state(always_ask=True, search="monday")
        with seeing(drone, {1: 0.95}):
            drone.wait_for_state(mode=Mode.AWAITING_OPERATOR)
    first = wait_for(lambda: drone.diagnosis("decision").get("recording"))
    drone.nodes.processes["decision"].kill()
    drone.wait_for_state(mode=Mode.SEARCHING, always_ask=True, search="monday")
    with repeating(lambda: supervise(Supervision(search="tuesday")), 0.1):
        drone.wait_for_state(always_ask=False, search="tuesday")
    assert not drone.answer(about_people(drone.alerts)[0].id, "confirm").accepted
    drone.nodes.stop()
    (second,) = (each for each in (drone.home / "flights").iterdir() if str(each) != first)
    with Bag(second) as bag:
        stored = b"".join(bytes(raw.data) for raw in bag.messages(list(bag.topics)))
    assert b"monday" in stored
    assert b"crop" not in stored
