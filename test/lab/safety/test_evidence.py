"""Files of evidence: the shipped ones, stale ones, damaged ones, and their bounds."""

import json
import math
import shutil

import pytest

from drone_autonomy.core.detection.bundle import CARD, DEFAULT_BUNDLE, PRECISIONS, sha256
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.rules.loading import SHIPPED_RULES
from drone_autonomy.core.settings.loading import flatten, load_settings
from drone_autonomy.lab.safety import exhibits
from drone_autonomy.lab.safety.counts import SourceCounts
from drone_autonomy.lab.safety.exhibits import SHIPPED, read_evidence
from drone_autonomy.lab.safety.findings import STALE, Status
from drone_autonomy.lab.safety.hazards import HAZARDS
from drone_autonomy.lab.safety.reach import ScoreRange
from drone_autonomy.lab.safety.readings import estimate, scoring
from drone_autonomy.lab.safety.subject import Subject
from drone_autonomy.lab.tuning.results import Budget, TuneResult
from test.lab.safety.current import FORMAT_1, INT8
from test.lab.tuning.made import TUNED_FORMAT_1

RECALL = HAZARDS[0].requirements[0]
WRONG_TRACKS = HAZARDS[3].requirements[3]


def subject(*overrides, evidence=()):
    return Subject(load_settings(None, ["detector.provider=cpu", *overrides]), evidence)


def written(tmp_path, content):
    (tmp_path / "evidence.json").write_text(json.dumps(content))
    return [tmp_path]


@pytest.fixture
def other_bundle(tmp_path):
    folder = shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle")
    (folder / CARD).write_text((folder / CARD).read_text().replace('"default"', '"mine"'))
    return f"detector.bundle={folder}"


def test_what_ships_is_for_the_shipped_bundle_settings_and_rules(monkeypatch):
    monkeypatch.setattr(exhibits, "SHIPPED", SHIPPED)
    for precision in PRECISIONS:
        ours = subject(f"detector.precision={precision}")
        current = [each.content for each in ours.pictures if not ours.staleness(each.content)]
        assert len(current) == 1, "run `make model`, or `make figures`"
        assert current[0].alert_threshold == ours.settings.decision.alert_threshold
    ours = subject()
    assert [ours.staleness(each.content) for each in ours.flights] == [""], "run `make figures`"
    chosen = ours.flights[0].content.chosen.thresholds
    assert {name: getattr(ours.settings.decision, name) for name in chosen} == chosen


def test_a_config_for_a_gpu_is_argued_at_its_precision_on_any_machine():
    assert subject("detector.provider=tensorrt").precision == "float16"


def test_evidence_for_another_bundle_supports_nothing(other_bundle):
    mine = subject(other_bundle)
    (found,) = RECALL.findings(mine)
    assert (found.status, found.result) == (Status.UNSUPPORTED, STALE)
    assert "another bundle" in found.details[0]


def test_evidence_is_stale_for_a_setting_that_shaped_it_and_for_no_other():
    (found,) = RECALL.findings(subject("detector.max_detections=1"))
    assert found.status is Status.UNSUPPORTED
    assert "detector.max_detections=300" in " ".join(found.details)
    assert RECALL.findings(subject("reliability.trust_after_s=3"))[0].status is Status.SUPPORTED


def test_a_teams_evidence_supports_its_own_bundle(tmp_path, other_bundle):
    own = written(tmp_path, INT8 | {"bundle": subject(other_bundle).bundle.digest})
    (found,) = RECALL.findings(subject(other_bundle, evidence=own))
    assert found.status is Status.SUPPORTED


def test_a_site_where_nobody_is_found_outweighs_the_shipped_evidence(tmp_path):
    batches = [batch | {"people": {"3": 40}} for batch in INT8["batches"]]
    findings = RECALL.findings(subject(evidence=written(tmp_path, INT8 | {"batches": batches})))
    assert [each.status for each in findings] == [Status.CONTRADICTED, Status.SUPPORTED]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"Clean images": {}}, "not a whole evidence.json or tune.json"),
        (INT8 | {"format_version": 2}, "newer release"),
        (INT8 | {"batches": []}, "batches"),
        (INT8 | {"alert_levels": [0, 1]}, "does not fit alert_levels"),
        (INT8 | {"alert_levels": []}, "must rise"),
    ],
)
def test_a_file_that_is_not_evidence_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_evidence(written(tmp_path, content))


def test_a_folder_with_no_evidence_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no evidence"):
        read_evidence([tmp_path])


def found_share(*batches):
    band = ScoreRange(frozenset({90}), frozenset({90}))
    built = [
        SourceCounts.model_construct(source=source, people={90: found, 0: missed})
        for source, found, missed in batches
    ]
    return estimate(built, lambda batch: scoring(batch.people, band))


def test_one_flight_bounds_nothing_however_many_frames_it_has():
    assert dict(found_share(("river", 9000, 1000))) == {"value": 0.9, "low": 0, "high": 1}


def test_flights_that_disagree_widen_the_bounds():
    alike = found_share(*[("river", 80, 20)] * 10)
    unlike = found_share(*[("river", 100, 0), ("river", 60, 40)] * 5)
    assert unlike.low < alike.low - 0.05 < alike.value == unlike.value < alike.high < unlike.high


def test_a_crowded_source_weighs_no_more_than_a_sparse_one():
    assert found_share(("town", 9000, 1000), ("river", 1, 9)).value == pytest.approx(0.5)


def test_evidence_of_0_2_0_opens_whole():
    pictures, flights = read_evidence([FORMAT_1, TUNED_FORMAT_1])
    for stored in (pictures[-1], flights[-1]):
        assert json.loads(stored.content.model_dump_json()) == json.loads(stored.path.read_text())


def test_evidence_that_lacks_a_setting_is_for_an_earlier_release(tmp_path):
    earlier = INT8 | {"settings": json.loads(FORMAT_1.read_text())["settings"]}
    (note,) = subject(evidence=written(tmp_path, earlier)).unused
    assert note.endswith("it is for an earlier release.")


def test_a_teams_stale_file_is_named_though_the_shipped_one_is_current(tmp_path):
    (note,) = subject(evidence=written(tmp_path, INT8 | {"precision": "float16"})).unused
    assert "evidence.json is not used: it is for another precision" in note


def tuned(tmp_path, low, high):
    """Write a run of `tune` for the defaults, with a budget of 10 wrong tracks an hour."""
    ours = subject()
    rate = {"value": low, "low": low, "high": high}
    rates = ("wrong_tracks", "interruptions", "false_interruptions", "false_alerts")
    figures = {"flights": 8, "hours": 2, "people": 9, "time_to_track_s": 1}
    figures |= dict.fromkeys(rates, rate)
    result = TuneResult(
        bundle=ours.bundle.digest,
        precision=ours.precision,
        rules_sha256=sha256(ours.rules.text.encode()),
        settings=flatten(ours.settings),
        budget=dict.fromkeys(Budget.model_fields, 10),
        rendered_flights=0,
        recordings=["a", "b"],
        held_out=["b"],
        chosen={"thresholds": {}, "tuning": figures, "held_out": figures},
        findings={},
        sweeps={},
    )
    (tmp_path / "tune.json").write_text(result.model_dump_json())
    return [tmp_path]


@pytest.mark.parametrize(
    ("low", "high", "status"),
    [(2, 9, Status.SUPPORTED), (2, math.inf, Status.UNSUPPORTED), (11, 30, Status.CONTRADICTED)],
)
def test_flights_are_judged_against_their_budget(tmp_path, low, high, status):
    ours = subject(evidence=tuned(tmp_path, low, high))
    (found,) = (each for each in WRONG_TRACKS.findings(ours) if each.basis == "Held-out flights")
    assert found.status is status


def test_flights_are_stale_for_other_thresholds_and_other_rules(tmp_path):
    evidence, rules = tuned(tmp_path, 2, 9), tmp_path / "team.ears"
    rules.write_text(SHIPPED_RULES.read_text().replace("cannot see", "is blind"))
    for change, why in (
        ("decision.detect_threshold=0.613", "decision.detect_threshold="),
        (f"decision.rules={rules}", "another rule file"),
    ):
        (found,) = WRONG_TRACKS.findings(subject(change, evidence=evidence))
        assert found.status is Status.UNSUPPORTED
        assert why in found.details[-1]
