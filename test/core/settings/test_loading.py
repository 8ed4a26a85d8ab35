import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.files import MAX_FILE_BYTES
from drone_autonomy.core.settings.loading import flatten, load_settings, unflatten

PLAIN = "decision:\n  detect_threshold: 0.8\n  answer_timeout_s: 10.0\ndetector:\n  threads: 2\n"
EXPECTED = {
    "decision.detect_threshold": 0.8,
    "decision.answer_timeout_s": 10.0,
    "detector.threads": 2,
}
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def nested(*names):
    heads = "".join(f"{'  ' * depth}{name}:\n" for depth, name in enumerate(names))
    return heads + "".join("  " * len(names) + line for line in PLAIN.splitlines(keepends=True))


@pytest.fixture
def load(tmp_path):
    def load(content, *overrides):
        path = tmp_path / "réglages 1.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(path, overrides)

    return load


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace(" ", "\u00a0").encode("utf-16"),
        PLAIN.replace("10.0", "10").replace("0.8", "8e-1").replace(": 2", ": 2.0"),
        PLAIN.replace("0.8", "'0.8'"),
        f"---\n# Ours\n{PLAIN}geo:\n",
        "".join(f"{name}: {value}\n" for name, value in EXPECTED.items()),
        nested("/**", "ros__parameters") + "    use_sim_time: true\n",
        nested("drone_1", "decision", "ros__parameters"),
        nested("decision", "ros__parameters") + nested("perception", "ros__parameters"),
    ],
    ids=range(11),
)
def test_a_file_as_people_save_it_gives_the_same_settings(load, saved):
    assert load(saved) == unflatten(EXPECTED)


@pytest.mark.parametrize("saved", ["", "# Nothing yet\n", "---\n", "/**:\n  ros__parameters:\n"])
def test_an_empty_file_gives_the_defaults(load, saved):
    assert load(saved) == Settings()


def test_set_overrides_the_file_and_the_last_one_wins(load):
    decision = load(
        PLAIN, "decision.detect_threshold=0.5", "decision.detect_threshold = 0.6"
    ).decision
    assert (decision.detect_threshold, decision.answer_timeout_s) == (0.6, 10)


@pytest.mark.parametrize("text", ["007", "no", "1.10", "a=b"])
def test_text_stays_text(load, text):
    assert load(f"decision:\n  rules: {text}\n").decision.rules == text
    assert load_settings(None, [f"decision.rules={text}"]).decision.rules == text


def test_dotted_names_give_the_same_settings_back():
    settings = load_settings(None, ["decision.detect_threshold=0.95"])
    assert unflatten(flatten(settings)) == settings


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("decision:\n  detect_treshold: 1\n", "nearest is 'decision.detect_threshold'"),
        ("detector:\n  detect_threshold: 1\n", "nearest is 'decision.detect_threshold'"),
        ("decision:\n  detect_threshold: 70\n", "detect_threshold: should be less than or equal"),
        ("decision:\n  detect_threshold: 0,8\n", "valid number.*'0,8'"),
        ("decision:\n  detect_threshold: nan\n", "detect_threshold"),
        ("decision:\n  detect_threshold:\n", "detect_threshold: has no value"),
        ("decision:\n  detect_threshold:0.8\n", "decision is a section.*space after the colon"),
        ("decision:\n\tdetect_threshold: 0.8\n", "line 2: not valid YAML"),
        (f"{PLAIN}decision:\n  detect_threshold: 0.6\n", "line 7: .* is set twice"),
        ("- decision\n", "must hold sections"),
        ("# café\n".encode("latin-1"), "not UTF-8"),
        ("#" * (MAX_FILE_BYTES + 1), "too large"),
        ("a: " + "[" * 1000, "too deeply"),
        ("a: &a {b: *a}", "too deeply"),
        (LAUGHS, "too many entries"),
    ],
    ids=range(15),
)
def test_a_mistake_in_a_file_is_named(load, saved, message):
    with pytest.raises(InputError, match=message):
        load(saved)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["decision.alert_threshold=0.8"], "must be below detect_threshold"),
        (["decision.provisional_threshold=0.5"], "must not be below detect_threshold"),
        (["decision.detect_threshold"], "takes section.key=value"),
    ],
)
def test_a_mistake_in_set_is_named(overrides, message):
    with pytest.raises(InputError, match=message):
        load_settings(None, overrides)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"none\.yaml: No such file"):
        load_settings(tmp_path / "none.yaml")


FLEET = """
/drone_2/**:
  ros__parameters: {decision: {answer_timeout_s: 2}, mavlink: {url: /dev/ttyS2}}
/**:
  ros__parameters: {decision: {answer_timeout_s: 1}}
team:
  "*":
    decision:
      ros__parameters: {decision: {answer_timeout_s: 3}}
"""


@pytest.mark.parametrize(
    ("namespace", "timeout_s"),
    [("drone_1", 1), ("/drone_2", 2), ("drone_22", 1), ("team/a", 3), ("/", 1), (None, 1)],
)
def test_what_a_file_says_of_one_drone_reaches_no_other(tmp_path, namespace, timeout_s):
    (tmp_path / "fleet.yaml").write_text(FLEET)
    settings = load_settings(tmp_path / "fleet.yaml", namespace=namespace)
    assert settings.decision.answer_timeout_s == timeout_s
    assert bool(settings.mavlink.url) == (timeout_s == 2)


@pytest.mark.parametrize("scope", ["/drone_2/**", "/drone_2/decision", "drone_2"])
def test_a_file_for_another_drone_changes_nothing(tmp_path, scope):
    (tmp_path / "two.yaml").write_text(nested(scope, "ros__parameters"))
    assert load_settings(tmp_path / "two.yaml", namespace="drone_1") == Settings()
    assert load_settings(tmp_path / "two.yaml", namespace="drone_2") == unflatten(EXPECTED)


def test_a_choice_may_be_typed_in_any_case():
    settings = load_settings(None, ["detector.provider=TensorRT", "ros.discovery=Network"])
    assert (settings.detector.provider, settings.ros.discovery) == ("tensorrt", "network")
