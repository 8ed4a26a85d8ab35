import shutil
from pathlib import Path

import pytest

from drone_autonomy.core.types.decisions import Mode, Priority, Receipt, Verdict
from drone_autonomy.ground.station.records import Orders, Reply, ReplyStatus
from test.ground.station.helpers import Search

ACCEPTED = Receipt(accepted=True, message="tracking")
UNDO_S, RESEND_S = 3, 2


def sent(search):
    return [(reply.id, reply.verdict) for reply in search.station.due_replies()]


def status(search):
    return search.station.outbox.replies["1/0"].status


@pytest.fixture
def rejected(search):
    search.raises("a", priority=Priority.LOW)
    assert search.answer(Verdict.REJECT).accepted
    return search


def test_repeated_and_overtaken_revisions_change_nothing(search):
    for revision in (1, 3, 3, 2):
        search.raises("a", revision=revision, score=revision / 10)
    assert [entry.lead.alert.score for entry in search.station.queue()] == [0.3]


def test_a_closed_alert_is_not_revived_by_a_late_copy(search):
    search.raises("a", revision=2, open=False)
    search.restart()
    search.raises("a", revision=1)
    assert search.queue() == []


def test_an_answer_is_held_then_resent_until_it_is_acknowledged(rejected):
    assert (rejected.queue(), sent(rejected)) == ([], [])
    for wait_s in (UNDO_S, RESEND_S):
        rejected.wait(wait_s)
        assert sent(rejected) == [("1/0", Verdict.REJECT)]
        assert sent(rejected) == []
    rejected.station.on_receipt("1/0", ACCEPTED)
    rejected.wait(RESEND_S)
    assert (rejected.queue(), sent(rejected), status(rejected)) == ([], [], ReplyStatus.ACCEPTED)


def test_an_answer_is_in_the_journal_before_it_is_sent(rejected):
    rejected.wait(UNDO_S)
    assert sent(rejected)
    assert [reply.status for reply in rejected.station.journal.read(Reply)] == [ReplyStatus.SENDING]


def test_undo_brings_the_alert_back_and_the_drone_never_hears(rejected):
    assert rejected.station.outbox.undo("1").accepted
    rejected.wait(UNDO_S)
    assert (rejected.queue(), sent(rejected)) == ([["a#1"]], [])


def test_undo_is_refused_once_the_answer_has_gone(rejected):
    rejected.wait(UNDO_S)
    sent(rejected)
    assert "Too late" in rejected.station.outbox.undo("1").message


def test_a_repeated_press_counts_once_and_a_second_operator_is_told(rejected):
    assert rejected.station.answer("1", Verdict.REJECT, {"a#1": 1}, "Ada").accepted
    assert "already" in rejected.answer(Verdict.CONFIRM, seen={"a#1": 1}).message
    assert len(rejected.station.outbox.replies) == 1


def test_a_rejection_of_what_has_since_become_urgent_is_refused(search):
    search.raises("a", priority=Priority.LOW)
    search.raises("a", revision=2, priority=Priority.HIGH)
    assert "more urgent" in search.answer(Verdict.REJECT, seen={"a#1": 1}).message
    assert search.answer(Verdict.CONFIRM, seen={"a#1": 1}).accepted


def test_a_held_rejection_is_dropped_if_the_alert_becomes_urgent(rejected):
    rejected.raises("a", revision=2, priority=Priority.HIGH)
    rejected.wait(UNDO_S)
    assert (sent(rejected), status(rejected), rejected.queue()) == (
        [],
        ReplyStatus.DROPPED,
        [["a#1"]],
    )


def test_a_mere_update_does_not_make_an_answer_stale(rejected):
    rejected.raises("a", revision=2, priority=Priority.LOW, score=0.5)
    rejected.wait(UNDO_S)
    assert sent(rejected)


def test_an_answer_outlasts_a_lost_link_and_a_restart(rejected):
    rejected.cut.add("a")
    rejected.wait(600)
    assert not rejected.station.drones["a"].linked
    assert sent(rejected) == []
    rejected.restart()
    assert (rejected.queue(), sent(rejected)) == ([], [])
    rejected.cut.clear()
    rejected.wait()
    assert sent(rejected) == [("1/0", Verdict.REJECT)]


@pytest.mark.parametrize("verdict", [Verdict.MORE_IMAGERY, Verdict.RELEASE])
def test_an_order_to_move_is_not_delivered_long_after_it_was_given(search, verdict):
    search.raises("a", mode=Mode.TRACKING)
    search.answer(verdict)
    search.wait(60)
    assert (sent(search), status(search), search.queue()) == ([], ReplyStatus.DROPPED, [["a#1"]])


def test_an_alert_that_the_drone_has_forgotten_can_still_be_answered(rejected):
    rejected.station.on_receipt("1/0", Receipt(accepted=False, message="no such alert"))
    assert (rejected.queue(), status(rejected)) == ([], ReplyStatus.REFUSED)


def test_an_answered_alert_returns_when_the_drone_reopens_it(rejected):
    rejected.station.on_receipt("1/0", ACCEPTED)
    rejected.raises("a", revision=3, priority=Priority.LOW, verdict=Verdict.REJECT)
    assert rejected.queue() == [["a#1"]]


def test_a_revision_that_crossed_with_the_answer_asks_again_only_if_it_is_news(rejected):
    rejected.station.on_receipt("1/0", ACCEPTED)
    rejected.raises("a", revision=2, priority=Priority.LOW, score=0.6)
    assert rejected.queue() == []
    rejected.raises("a", revision=3, priority=Priority.HIGH)
    assert rejected.queue() == [["a#1"]]


def test_a_restart_keeps_open_alerts_orders_and_conditions(search):
    search.raises("a")
    search.station.order(Orders("a", search.station.now_s, True, 0.9), "Ada")
    search.station.report_conditions(["snow"], "Ada")
    search.restart(after_s=60)
    search.raises("a")
    beat = search.station.supervision()["a"]
    assert search.queue() == [["a#1"]]
    assert (beat.always_ask, beat.detect_threshold) == (True, 0.9)
    assert search.station.conditions == ("snow",)
    assert [change.operator for change in search.station.changes] == ["Ada", "Ada"]


def test_yesterdays_orders_lapse_but_its_open_alerts_do_not(search):
    search.raises("a")
    search.station.order(Orders("a", search.station.now_s, detect_threshold=0.4), "Ada")
    search.station.report_conditions(["snow"], "Ada")
    search.restart(after_s=24 * 3600)
    assert search.queue() == [["a#1"]]
    assert (search.told("detect_threshold"), search.station.conditions) == (set(), ())


def test_drones_hear_of_an_operator_only_while_a_page_is_open(search):
    search.state("a")
    assert search.told("attended") == set()
    search.station.watched_s = search.station.now_s
    assert search.told("attended") == {"a"}
    search.wait(5)
    assert search.told("attended") == set()


def test_flight_is_enabled_once_and_never_across_a_lost_link(search):
    search.state("a")
    assert search.station.enable_flight("a", "Ada", enable=True).accepted
    assert search.station.take_flight_requests() == {"a": (True, "Ada")}
    search.cut.add("a")
    search.wait(5)
    assert not search.station.enable_flight("a", "Ada", enable=True).accepted
    assert search.station.take_flight_requests() == {}


def test_a_stations_journal_of_format_1_still_opens(tmp_path):
    search = Search(Path(shutil.copy(Path(__file__).parent / "data/station-1.sqlite", tmp_path)))
    search.state("a")
    search.wait(UNDO_S)
    assert search.queue() == [["a#2"]]
    assert sent(search) == [("1/0", Verdict.CONFIRM)]
    assert (search.told("always_ask"), search.station.conditions) == ({"a"}, ("fog",))
    assert len(search.station.changes) == 2
    search.station.journal.close()
