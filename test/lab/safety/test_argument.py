"""The argument's verdicts on sound and reckless set-ups, from stored evidence."""

from functools import cache

import pytest

from drone_autonomy.core.rules.checker import CLAIMS
from drone_autonomy.core.rules.loading import SHIPPED_RULES
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.lab.safety.argument import argue
from drone_autonomy.lab.safety.findings import Status
from drone_autonomy.lab.safety.hazards import HAZARDS
from drone_autonomy.lab.safety.subject import Subject

RULES = SHIPPED_RULES.read_text(encoding="utf-8")
REQUIREMENTS = [each for hazard in HAZARDS for each in hazard.requirements]


def worst(words, *overrides):
    """Examine the one requirement whose claim has these words."""
    (requirement,) = (each for each in REQUIREMENTS if words in each.claim)
    return requirement.findings(subject(*overrides))[0]


@cache
def subject(*overrides):
    return Subject(load_settings(None, ["detector.provider=cpu", *overrides]))


def using(tmp_path, text):
    assert text != RULES
    (tmp_path / "team.ears").write_text(text, encoding="utf-8")
    return f"decision.rules={tmp_path / 'team.ears'}"


def test_the_defaults_contradict_nothing_and_do_not_prove_the_top_goal():
    argument = argue(subject())
    assert argument.status is Status.UNSUPPORTED
    assert not argument.marked("contradicted")
    assert all(leaf.status is Status.UNSUPPORTED for leaf in argument.marked("open"))
    assert all(leaf.findings[0].basis for leaf in argument.marked("supported"))
    run_now = [leaf for leaf in argument.leaves if "drill" in leaf.findings[0].basis.lower()]
    assert len(run_now) == 14
    assert all(leaf.status is Status.SUPPORTED for leaf in run_now)


def test_each_claim_of_the_rule_checker_is_a_requirement():
    assert set(CLAIMS) <= {each.claim for each in REQUIREMENTS}


@pytest.mark.parametrize(
    ("words", "overrides"),
    [
        ("even the weakest", "decision.detect_threshold=0.02 decision.alert_threshold=0.01"),
        ("even the weakest", "decision.detect_threshold=0.113 decision.alert_threshold=0.1"),
        ("enough to raise", "decision.detect_threshold=0.98 decision.alert_threshold=0.97"),
        ("enough to raise", "detector.min_score=0.97"),
        ("to stop the drone", "decision.detect_threshold=0.99"),
        ("of blind frames", "decision.uncertainty_threshold=1"),
        ("of blind frames", "decision.uncertainty_threshold=1 decision.alert_threshold=0.2"),
        ("at most 15% of frames", "decision.uncertainty_threshold=0"),
        ("at most 15% of frames", "decision.min_expected_recall=0.99"),
        ("Each of a group", "decision.alerts_per_minute=1"),
        ("Each of a group", "tracking.confirm_s=10"),
        ("Thick fog", "reliability.distrust_after_s=5"),
        ("Thick fog", "reliability.trust_after_s=0"),
        ("frozen camera", "reliability.frozen_after_s=60"),
        ("blind from the start", "decision.startup_s=600"),
        ("does not count as searched", "geo.searched_probability=0"),
        ("holds the drone", "decision.max_unconfirmed_s=3600"),
        ("to answer before", "decision.answer_timeout_s=1"),
        ("five seconds old", "decision.max_frame_age_s=60"),
        ("With the link lost", "decision.max_unlinked_s=3600"),
        ("Of a crowd", "decision.alerts_per_minute=10"),
        ("perception dies", "decision.stale_after_s=60"),
    ],
)
def test_a_reckless_setting_is_contradicted(words, overrides):
    assert worst(words, *overrides.split()).status is Status.CONTRADICTED


def test_rules_that_track_while_blind_give_a_counter_example_and_prove_nothing_else(tmp_path):
    blind = RULES.replace(
        "there is no loss of reliability and the drone is not", "the drone is not"
    )
    blind = "\n\n".join(rule for rule in blind.split("\n\n") if not rule.startswith("AR2"))
    rules = using(tmp_path, blind)
    found = worst("tracking starts only on", rules)
    assert found.status is Status.CONTRADICTED
    assert "AR1 says 'track it" in found.details[0]
    for words in ("commands nothing", "perception dies", "even the weakest"):
        assert worst(words, rules).status is Status.UNSUPPORTED


def test_rules_that_pass_their_check_are_judged_by_their_own_numbers(tmp_path):
    text = RULES.replace("detect_threshold", "0.15").replace("above alert_threshold", "above 0.1")
    rules = using(tmp_path, text)
    assert not subject(rules).report.findings
    assert worst("even the weakest", rules).status is Status.CONTRADICTED
    assert worst("One strong frame", rules).status is Status.CONTRADICTED


def test_a_rule_for_a_case_that_was_not_measured_leaves_its_requirement_unsupported(tmp_path):
    own = """
WATER: While the candidate is in water and the score is above 0.01,
  the drone shall raise a low-priority alert.

HIGH: If the height is above 80 m, then the drone shall distrust its vision.
"""
    overrides = using(tmp_path, RULES + own), "detector.min_score=0"
    alerts = worst("that raise an alert are people", *overrides)
    assert alerts.status is Status.UNSUPPORTED
    assert "in some cases from 0.01" in " ".join(alerts.details)
    assert "HIGH" in worst("at most 15% of frames", *overrides).details[0]


def test_a_drill_that_cannot_be_staged_supports_nothing():
    assert worst("Thick fog", "decision.uncertainty_threshold=0").status is Status.UNSUPPORTED
