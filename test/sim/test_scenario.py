import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.sim.scenario import load_scenario

CLEAN = """\
about: Névé
duration_s: 30.0
route_m: [[0, 0], [50, 0]]
figures:
  swimmer: {kind: life_jacket, at_m: [20, 1]}
weather:
  - {kind: snow, severity: 1.0}
operator:
  - {after: [AR2], verdict: more_imagery}
settings:
  decision: {answer_timeout_s: 8}
expect:
  rules: [AR2]
  final_mode: tracking
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
        return load_scenario(tmp_path / "mine.yaml")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it_is_the_same_scenario(load, encoding):
    saved = CLEAN.replace("\n", "\r\n").replace(".0", "").replace("AR2", "ar2")
    saved = saved.replace("more_imagery", "More imagery").replace("snow", "Snow")
    assert load(saved, encoding) == load(CLEAN)
    assert load(CLEAN).overrides == ["geo.max_slope_deg=0", "decision.answer_timeout_s=8"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("snow", "hail", "choose from fog"),
        ("final_mode", "last_mode", "expect.last_mode"),
        ("answer_timeout_s", "answer_time_s", "nearest is 'decision.answer_timeout_s'"),
        ("[50, 0]", "[5e9, 0]", "route_m.1.0"),
        ("about: Névé", "version: 2", "version"),
        ("about: Névé", "duration_s: 5", "set twice"),
        ("about: Névé", "expect: 5", "set twice"),
        ("rules: [AR2]", "follows: {figure: x, for_s: 1, within_m: 1}", "no figure is named 'x'"),
        ("rules: [AR2]", "rules: [AR2", "line"),
    ],
)
def test_a_mistake_is_named_with_its_file(load, old, new, cause):
    with pytest.raises(InputError, match=r"mine\.yaml") as refusal:
        load(CLEAN.replace(old, new))
    assert cause in str(refusal.value)
