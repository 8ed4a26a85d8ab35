import pytest

from drone_autonomy.core.types.decisions import Authority, Mode, Priority, Receipt, Verdict
from drone_autonomy.ground.search.finds import FindStatus, FindVerdict
from drone_autonomy.ground.station.answers import KeyPress
from drone_autonomy.ground.station.records import Orders, Reply, ReplyStatus
from test.ground.station.helpers import DRONE_CLOCK_S, full_disk, place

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
    assert [entry.score for entry in search.station.queue()] == [0.3]


def test_a_closed_alert_is_not_revived_by_a_late_copy(search):
    search.raises("a", revision=2, open=False, verdict=Verdict.REJECT)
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
    assert rejected.station.undo("1").accepted
    rejected.wait(UNDO_S)
    assert (rejected.queue(), sent(rejected)) == ([["a#1"]], [])


def test_undo_of_an_answer_that_has_gone_says_so_and_the_next_answer_goes_too(rejected):
    rejected.wait(UNDO_S)
    sent(rejected)
    rejected.station.on_receipt("1/0", ACCEPTED)
    assert "a was told" in rejected.station.undo("1").message
    rejected.raises("a", revision=2, open=False, verdict=Verdict.REJECT)
    assert (rejected.find().status, rejected.queue()) == (FindStatus.POSSIBLE, [["a#1"]])
    rejected.answer(Verdict.CONFIRM, {"a#1": 2})
    rejected.wait(UNDO_S)
    assert sent(rejected) == [("2/0", Verdict.CONFIRM)]


def test_a_verdict_can_be_changed_an_hour_later_and_the_drone_hears_only_the_new(rejected):
    rejected.cut.add("a")
    rejected.wait(3600)
    assert rejected.answer(Verdict.CONFIRM, {"a#1": 1}, changes_verdict=True).accepted
    rejected.cut.clear()
    rejected.wait(UNDO_S)
    assert (sent(rejected), rejected.find().status) == ([("2/0", "confirm")], FindStatus.CONFIRMED)


def test_undo_restores_the_verdict_before_and_never_takes_back_another_operators(rejected):
    rejected.answer(Verdict.CONFIRM, {"a#1": 1}, "Bob", changes_verdict=True)
    assert "later verdict" in rejected.station.undo("1").message
    assert rejected.find().status is FindStatus.CONFIRMED
    rejected.answer(Verdict.REJECT, {"a#1": 1}, changes_verdict=True)
    assert rejected.station.undo("3").accepted
    assert (rejected.find().status, rejected.find().review.operator) == ("confirmed", "Bob")


def test_a_repeated_press_counts_once_and_a_second_operator_is_told(rejected):
    again = KeyPress("1", Verdict.REJECT, {"a#1": 1})
    assert rejected.station.answer(again).accepted
    assert "already rejected by Ada" in rejected.answer(Verdict.CONFIRM, seen={"a#1": 1}).message
    assert len(rejected.station.outbox.replies) == 1


def test_release_tapped_twice_is_one_release_and_undo_takes_it_back(search):
    search.raises("a", mode=Mode.TRACKING)
    assert [search.answer(Verdict.RELEASE).accepted for _ in range(2)] == [True, False]
    assert search.station.undo("1").accepted
    search.wait(UNDO_S)
    assert sent(search) == []


def test_a_release_that_has_gone_is_not_said_to_be_undone(search):
    search.raises("a", mode=Mode.TRACKING)
    search.answer(Verdict.RELEASE)
    search.wait(UNDO_S)
    assert sent(search)
    assert not search.station.undo("1").accepted


def test_a_flag_tells_no_drone_and_hides_nothing_urgent(search):
    search.raises("a", priority=Priority.LOW)
    search.answer(FindVerdict.FLAG)
    search.wait(UNDO_S)
    assert (sent(search), search.queue(), search.find().status) == ([], [], FindStatus.FLAGGED)
    search.raises("a", revision=2)
    assert search.queue() == [["a#1"]]


def test_rejecting_a_new_view_of_a_confirmed_person_leaves_them_confirmed(search):
    search.raises("a", place=place())
    search.answer(Verdict.CONFIRM)
    search.raises("b", place=place(1))
    search.answer(Verdict.REJECT, {"a#1": 1, "b#1": 1})
    search.wait(UNDO_S)
    assert sorted((r.drone, r.verdict) for r in search.station.due_replies()) == [
        ("a", Verdict.CONFIRM),
        ("b", Verdict.REJECT),
    ]
    assert search.find().status is FindStatus.CONFIRMED


@pytest.mark.parametrize("receipt_first", [True, False])
def test_a_rejection_that_the_drone_refuses_as_stale_is_asked_again(rejected, receipt_first):
    steps = [
        lambda: rejected.station.on_receipt("1/0", Receipt(accepted=False, message="it changed")),
        lambda: rejected.raises("a", revision=2, priority=Priority.LOW),
    ]
    for step in steps if receipt_first else reversed(steps):
        step()
    assert (rejected.queue(), rejected.find().status) == ([["a#1"]], FindStatus.POSSIBLE)


def test_a_verdict_that_the_drone_was_given_some_other_way_is_recorded(search):
    search.raises("a", open=False, verdict=Verdict.CONFIRM)
    assert (search.find().status, search.queue()) == (FindStatus.CONFIRMED, [])


def test_two_people_whom_one_drone_reports_in_turn_are_two_finds(search):
    search.raises("a", "1", place=place(0))
    search.wait(8)
    later_s = DRONE_CLOCK_S + 8
    search.raises("a", "2", place=place(1), raised_s=later_s, updated_s=later_s)
    assert search.queue() == [["a#1"], ["a#2"]]


def test_a_find_follows_its_person_and_a_late_revision_does_not_move_it_back(search):
    first = place(0, seen_s=DRONE_CLOCK_S)
    search.raises("a", mode=Mode.TRACKING, place=first)
    search.wait(20)
    search.state("a", Mode.TRACKING, "1", target_place=place(30, seen_s=DRONE_CLOCK_S + 20))
    seen_s = search.station.now_s
    search.wait(10)
    search.raises("a", revision=2, place=first, updated_s=DRONE_CLOCK_S + 30)
    find = search.find()
    assert (find.place.position, find.placed.placed_s) == (place(30).position, seen_s)


def test_the_searchs_id_goes_aloft_and_another_searchs_alerts_are_not_shown(search):
    for id_, owner in {"old": "yesterday", "own": search.record.id, "unclaimed": ""}.items():
        search.raises("a", id_, search=owner)
    assert search.queue() == [["a#own"], ["a#unclaimed"]]
    id_ = search.record.id
    search.restart()
    assert search.station.supervision()["a"].search == id_


def test_only_news_that_is_urgent_sounds(search):
    alarms = []
    for revision, priority in enumerate(["low", "high", "high"], 1):
        search.raises("a", revision=revision, priority=Priority(priority))
        alarms.append(search.station.alarms)
    assert alarms == [0, 1, 1]


def test_on_a_full_disk_an_alert_is_shown_and_answered_and_later_recorded(search):
    with full_disk():
        search.raises("a", place=place())
        assert search.answer(Verdict.CONFIRM).accepted
        search.wait(UNDO_S)
        assert (sent(search), bool(search.station.fault)) == ([("1/0", "confirm")], True)
    search.wait(1)
    assert (search.find().status, search.queue()) == (FindStatus.CONFIRMED, [])


def test_with_the_record_gone_alerts_are_still_shown_and_the_drones_still_supervised(search):
    search.record.database.rows("ALTER TABLE views RENAME TO gone")
    search.raises("a", place=place())
    assert (search.queue(), list(search.station.supervision())) == ([["a#1"]], ["a"])
    assert "cannot be used" in search.station.fault
    search.record.database.rows("ALTER TABLE gone RENAME TO views")
    search.restart()
    assert search.find().place.position == place().position


def test_a_rejection_of_what_has_since_become_urgent_is_refused(search):
    search.raises("a", priority=Priority.LOW)
    search.raises("a", revision=2, priority=Priority.HIGH)
    assert "more urgent" in search.answer(Verdict.REJECT, seen={"a#1": 1}).message
    assert search.answer(Verdict.CONFIRM, seen={"a#1": 1}).accepted


def test_a_held_rejection_is_dropped_if_the_alert_becomes_urgent(rejected):
    rejected.raises("a", revision=2, priority=Priority.HIGH)
    rejected.wait(UNDO_S)
    assert (sent(rejected), status(rejected)) == ([], ReplyStatus.DROPPED)
    assert (rejected.queue(), rejected.find().status) == ([["a#1"]], FindStatus.POSSIBLE)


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
    search.station.orders.give(Orders("a", search.station.now_s, True, 0.9), "Ada")
    search.station.orders.report("snow", "Ada", search.station.now_s, holds=True)
    search.restart(after_s=60)
    search.raises("a")
    beat = search.station.supervision()["a"]
    assert search.queue() == [["a#1"]]
    assert (beat.always_ask, beat.detect_threshold) == (True, 0.9)
    assert search.station.conditions == ("snow",)
    assert [line.operator for line in search.record.log.newest(9)] == ["Ada", "Ada"]


def test_yesterdays_orders_lapse_but_its_open_alerts_do_not(search):
    search.raises("a")
    search.station.orders.give(Orders("a", search.station.now_s, detect_threshold=0.4), "Ada")
    search.station.orders.report("snow", "Ada", search.station.now_s, holds=True)
    search.restart(after_s=24 * 3600)
    assert search.queue() == [["a#1"]]
    assert (search.told("detect_threshold"), search.station.conditions) == (set(), ())


def test_each_reported_condition_lapses_in_its_own_time_across_a_restart(search):
    for condition in ("snow", "fog"):
        search.station.orders.report(condition, "Ada", search.station.now_s, holds=True)
        search.wait(12 * 60)
    search.restart()
    assert search.station.conditions == ("fog", "snow")
    search.wait(7 * 60)
    assert search.station.conditions == ("fog",)
    assert "snow has lapsed" in search.record.log.newest(1)[0].text


def test_drones_hear_of_an_operator_only_while_a_page_is_open(search):
    search.state("a")
    assert search.told("attended") == set()
    search.station.watched_s = search.station.now_s
    assert search.told("attended") == {"a"}
    search.wait(5)
    assert search.told("attended") == set()


def switch(search, *, enable):
    return search.station.enable_flight("a", "Ada", enable=enable).accepted


def test_flight_is_enabled_once_and_never_across_a_lost_link(search):
    search.state("a")
    assert switch(search, enable=True)
    assert search.station.take_flight_requests() == {"a": (True, "Ada")}
    search.cut.add("a")
    search.wait(5)
    assert not switch(search, enable=True)
    assert search.station.take_flight_requests() == {}


def test_disable_flight_outlasts_a_lost_link_and_a_restart_until_the_drone_lets_go(search):
    search.state("a")
    search.cut.add("a")
    search.wait(5)
    assert switch(search, enable=False)
    search.restart(after_s=600)
    assert search.station.take_flight_requests() == {}
    search.cut.clear()
    for manual in (False, True):
        search.wait(RESEND_S)
        assert search.station.take_flight_requests() == {"a": (False, "Ada")}
        assert search.station.take_flight_requests() == {}
        search.station.on_flight_receipt("a", ACCEPTED)
        search.station.drones["a"].authority = Authority(manual)
    search.wait(RESEND_S)
    assert search.station.take_flight_requests() == {}
    search.restart()
    assert search.station.switches.disabling == {}
