import pytest

from drone_autonomy.core.settings import Settings
from drone_autonomy.lab.tuning.outputs import advice, verdict
from drone_autonomy.lab.tuning.results import SHIPPED, BudgetCheck, TuneResult


def test_the_default_thresholds_are_those_that_the_shipped_result_measured():
    result, defaults = TuneResult.model_validate_json(SHIPPED.read_bytes()), Settings().decision
    chosen = result.chosen.thresholds
    assert {name: getattr(defaults, name) for name in chosen} == chosen
    assert result.recordings == []


def test_the_verdict_says_how_many_people_the_budget_costs():
    *_, last = verdict(TuneResult.model_validate_json(SHIPPED.read_bytes()))
    assert last.startswith("An alert_threshold of 0.15 would find")


@pytest.mark.parametrize("status", ["met", "unproved", "missed"])
def test_only_a_budget_that_is_met_says_to_fly(status, tmp_path):
    findings = {
        "false_alerts": BudgetCheck(status="met"),
        "wrong_tracks": BudgetCheck(status=status),
    }
    result = TuneResult.model_construct(findings=findings)
    assert advice(result, tmp_path).startswith("Fly it") == (status == "met")
