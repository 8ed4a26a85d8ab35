from drone_autonomy.settings import Settings
from drone_autonomy.tuning.results import SHIPPED, Result


def test_the_default_thresholds_are_those_that_tune_chose_on_rendered_flights():
    result, defaults = Result.model_validate_json(SHIPPED.read_bytes()), Settings().decision
    chosen = result.chosen.thresholds
    assert {name: getattr(defaults, name) for name in chosen} == chosen
    assert result.recordings == []
