from pathlib import Path

import pytest

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.rules import invariants
from drone_autonomy.core.rules.checker import ALL_CAN_FIRE, NO_CONFLICT
from drone_autonomy.core.rules.loading import check_rules, load_rules
from drone_autonomy.core.rules.parser import parse_rules
from test.core.decision.helpers import RULES, edited, settings, without

OPTIONAL = {"NEXT", "SECOND-LOOK"}


def findings(text, **changes):
    return check_rules(parse_rules(text), settings(**changes)).findings


def example(text, claim):
    return next(finding.example for finding in findings(text) if finding.claim == claim)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"detect_threshold": 0.95},
        {"detect_threshold": 0.02, "alert_threshold": 0.01},
        {"detect_threshold": 1, "alert_threshold": 0},
    ],
)
def test_the_shipped_rules_pass(changes):
    assert findings(RULES, **changes) == ()


def test_without_ar2_a_strong_candidate_under_loss_of_reliability_is_unhandled():
    assert example(without("AR2"), invariants.CANDIDATES_HANDLED) == (
        "When a candidate is seen while the drone is searching, there is a loss of reliability, "
        "the candidate is new and the score is 0.825: no rule handles this."
    )


def test_every_rule_that_safety_rests_on_is_missed_when_it_is_deleted():
    names = [rule.name for rule in parse_rules(RULES).rules]
    assert {name for name in names if not findings(without(name))} == OPTIONAL


def test_an_overlap_at_one_boundary_is_a_conflict():
    text = example(edited("AR3", "below detect", "at most detect"), NO_CONFLICT)
    assert "0.8 (exactly detect_threshold): AR" in text
    assert text.endswith("but AR3 says 'carry on'.")


def test_a_gap_at_one_boundary_is_unhandled():
    text = example(edited("AR1", "at least", "above"), invariants.CANDIDATES_HANDLED)
    assert "exactly detect_threshold" in text


@pytest.mark.parametrize(
    "condition",
    [
        "While coverage is below 0.3 and coverage is at least 0.3",
        "While the drone is searching and the drone is tracking",
        "While perception is stale and the drone is free, when a candidate is seen",
        "While the drone is awaiting the operator and the track is provisional",
        "When the operator confirms and the operator rejects",
        "While the score is above 1",
    ],
)
def test_a_rule_that_can_never_fire_is_named(condition):
    text = RULES + f"DEAD: {condition}, the drone shall notify the operator."
    assert example(text, ALL_CAN_FIRE).startswith("DEAD (line")


@pytest.mark.parametrize(
    ("rule", "old", "new", "claim"),
    [
        ("AR2", "keep it in view", "track it", invariants.ASKS_WHEN_UNRELIABLE),
        ("AR2", "keep it in view", "track it provisionally", invariants.ASKS_WHEN_UNRELIABLE),
        ("PROVISIONAL", " provisionally", "", invariants.ASKS_WHEN_UNRELIABLE),
        ("LIMIT", "drop the others", "close the alert", invariants.CLOSED_BY_A_PERSON),
        ("RELEASE", "drop the others", "close the alert", invariants.CLOSED_BY_A_PERSON),
        ("LIMIT", "drop the candidate", "resume the search", invariants.NOTHING_FOR_EVER),
        ("MOVE-ON", "resume the search", "keep it in view", invariants.NOTHING_FOR_EVER),
        ("NOT-FOUND", "resume the search", "gather imagery", invariants.NOTHING_FOR_EVER),
        ("CONFIRM-LATE", "look for it", "track it", invariants.STALE_NEVER_RAISES),
        ("NEXT", " and perception is not stale", "", invariants.STALE_NEVER_RAISES),
        ("ASK", "keep it in view", "track it", invariants.ASKS_WHEN_TOLD),
        ("SECOND", "carry on", "keep it in view", invariants.STAYS_WITH_CONFIRMED),
        ("SECOND", "carry on", "keep it in view", invariants.PILOT_FIRST),
        ("AR1", "raise a high-priority alert", "notify the operator", invariants.STRONG_SOUNDS),
        ("SECOND", "high", "low", invariants.STRONG_SOUNDS),
        ("UNLINKED", "drop the candidate", "look for it", invariants.ENDS_WITHOUT_LINK),
        ("REJECT", "drop the candidate", "carry on", invariants.ANSWERS_HANDLED),
    ],
)
def test_a_broken_invariant_gets_a_counter_example(rule, old, new, claim):
    assert rule in example(edited(rule, old, new), claim)


def with_own_rules(count, condition=""):
    quantities = ["coverage", "uncertainty", "expected recall", "fog", "snow"]
    return RULES + "".join(
        f"T{n}: While {quantities[n % 5]} is below {(n // 5 + 1) / 50:.3f}{condition}, "
        "the drone shall notify the operator.\n"
        for n in range(count)
    )


def test_many_rules_of_a_teams_own_are_still_checked():
    assert findings(with_own_rules(15, " and the candidate is in water")) == ()


def test_more_cases_than_can_be_checked_are_refused():
    with pytest.raises(InputError, match="fewer different numbers"):
        findings(with_own_rules(150))


def test_the_decider_refuses_a_file_that_fails(tmp_path):
    path = tmp_path / "team.ears"
    path.write_text(without("AR2"))
    with pytest.raises(InputError, match=r"team\.ears fails its check.*no rule handles this"):
        Decider(settings(rules=str(path)))


@pytest.mark.parametrize(
    "rules",
    [
        edited("PROVISIONAL", "the candidate is not lost", "the height is unknown"),
        RULES + "ODD: While the terrain is not unknown, the drone shall ask before tracking.",
    ],
    ids=["track", "caution"],
)
def test_a_rule_that_is_bolder_for_not_knowing_is_refused(rules):
    assert "is unknown" in example(rules, invariants.UNKNOWN_NEVER_RAISES)


def test_rules_that_leave_an_unknown_unhandled_are_shown_it():
    text = edited("AR1", "is free", "is free and the height is at least 20") + (
        "LOW: While the drone is free and the height is below 20 and the score is at least "
        "detect_threshold and there is no loss of reliability and the drone is not told to ask, "
        "when a new candidate is seen, the drone shall raise a high-priority alert."
    )
    assert "the height is unknown" in example(text, invariants.CANDIDATES_HANDLED)


def test_the_first_release_s_rule_file_still_loads():
    assert load_rules(settings(rules=str(Path(__file__).parent / "data/released-1.ears"))).rules


def test_a_rule_file_of_release_0_2_is_brought_up_to_date():
    old = Path(__file__).parent / "data/released-2.ears"
    upgraded, shipped = load_rules(settings(rules=str(old))), parse_rules(RULES)
    assert {r.name: r.sentence for r in upgraded.rules} == {
        r.name: r.sentence for r in shipped.rules
    }


def test_a_rule_that_reads_a_tag_which_does_not_work_is_refused(tmp_path):
    path = tmp_path / "team.ears"
    path.write_text(RULES + "WET: While rain is above 0.5, the drone shall ask before tracking.")
    with pytest.raises(InputError, match="rain cannot be told from real pictures"):
        load_rules(settings(rules=str(path)))
