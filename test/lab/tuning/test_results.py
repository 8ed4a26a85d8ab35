import pytest

from drone_autonomy.lab.tuning.outputs import advice, verdict
from drone_autonomy.lab.tuning.results import BudgetCheck, TuneResult
from test.lab.tuning.made import TUNED_FORMAT_1


def test_the_verdict_says_how_many_people_the_budget_costs():
    *_, last = verdict(TuneResult.model_validate_json(TUNED_FORMAT_1.read_bytes()))
    assert last.startswith("An alert_threshold of 0.15 would find")


@pytest.mark.parametrize("status", ["met", "unproved", "missed"])
def test_only_a_budget_that_is_met_says_to_fly(status, tmp_path):
    findings = {
        "false_alerts": BudgetCheck(status="met"),
        "wrong_tracks": BudgetCheck(status=status),
    }
    result = TuneResult.model_construct(findings=findings)
    assert advice(result, tmp_path).startswith("Fly it") == (status == "met")
