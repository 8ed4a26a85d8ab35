from drone_autonomy.core.types.decisions import Priority
from drone_autonomy.io.messages import topics
from drone_autonomy.onboard.alerts import AlertSender
from drone_autonomy.onboard.memory import CLOSED_KEPT
from test.ground.station.helpers import alert
from test.waiting import wait_for


def test_an_endless_flood_is_bounded_and_never_pushes_out_an_urgent_alert(probe):
    sender = AlertSender(probe.advertise(topics.ALERTS), [alert("urgent")], max_alerts=10)
    for number in range(200):
        sender.send(alert(str(number), priority=Priority.LOW))
    assert sender.open_count == 10 + CLOSED_KEPT
    heard = probe.listen(topics.ALERTS)
    wait_for(lambda: sender.catch_up() or "urgent" in {each.id for each in heard})
