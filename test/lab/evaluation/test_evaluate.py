"""`evaluate`, as users run it."""

import json
import os
import shutil
import signal
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.lab.evaluation.counting import MOST_BATCHES, batches
from drone_autonomy.lab.safety import measures
from drone_autonomy.lab.safety.subject import Subject
from drone_autonomy.lab.training.datasets import LabelledImage
from test.lab.test_commands import mean_ap50, run
from test.waiting import wait_for

CPU = "detector.provider=cpu"


def scores_in(out):
    return json.loads((out / "scores.json").read_text())


def test_evaluate_counts_false_alerts_on_empty_ground_but_not_in_ignored_regions(coco, tmp_path):
    labels, sites = coco("a.json", range(3)), []
    for name in ("littered", "marked"):
        (tmp_path / name).mkdir()
        shutil.copy(tmp_path / "1.png", tmp_path / name)
        sites += ["--empty-ground", tmp_path / name]
    index = {"marked": {"ignore": {"1.png": [[0, 0, 320, 320]]}}}
    (tmp_path / "empty_ground.json").write_text(json.dumps(index))
    run("evaluate", labels, *sites, "--out", tmp_path / "out")
    scores = scores_in(tmp_path / "out")
    littered = scores["False alerts at littered"]["alert_threshold"]
    assert littered["a photo"] >= 1
    assert littered["a 12 MP photo"] == pytest.approx(littered["a photo"] * 12e6 / 320**2)
    assert littered["a hectare"] is None
    assert scores["False alerts at marked"]["alert_threshold"]["a photo"] == 0
    assert (tmp_path / "out" / "false-alerts.png").read_bytes().startswith(b"\x89PNG")


def test_evaluate_prints_every_table_and_writes_scores_curves_and_evidence(coco, tmp_path):
    out = tmp_path / "out"
    done = run("evaluate", coco("a.json", range(6)), "--spoil=2", "--renders=3", "--out", out)
    scores = scores_in(out)
    assert all(title in done.stdout for title in scores)
    assert scores["Clean images"]["overall"]["AP50"] == pytest.approx(mean_ap50(done), abs=1e-3)
    assert scores["Is it blind?"]["uncertainty"]["AUROC, fitted kinds"] > 0.8
    assert scores["Rendered people"]["skin: dark"]["share"] > 0
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert "is not empty" in run("evaluate", tmp_path / "a.json", "--out", out, status=2).stderr

    # The histograms, read at other thresholds, say what a run at those thresholds finds.
    gate = "uncertainty_threshold=0.99", "min_expected_recall=0.2", "covariate_coverage=0.1"
    other = [f"decision.{each}" for each in gate]
    sets = (f"--set={each}" for each in other)
    run("evaluate", tmp_path / "a.json", "--spoil=2", *sets, "--out", tmp_path / "other")
    subject, truth = Subject(load_settings(None, other), [out]), scores_in(tmp_path / "other")
    counts = subject.pictures[-1].content
    assert not subject.staleness(counts)
    flagged = truth["Spoiled images"]["fitted kinds"]["blind flagged"]
    assert flagged < scores["Spoiled images"]["fitted kinds"]["blind flagged"]
    assert measures.blind_flagged(subject, counts).overall.value == pytest.approx(flagged)
    recall = truth["Clean images"]["overall"]["recall"]
    assert measures.people_alerted(subject, counts).overall.value == pytest.approx(recall)


def test_the_shipped_network_finds_real_people_as_its_evidence_says(shared_data, tmp_path):
    done = run("evaluate", shared_data / "people/test.json", "--set", CPU, "--out", tmp_path)
    assert mean_ap50(done) >= 0.55
    subject = Subject(load_settings(None, [CPU]), [tmp_path])
    *shipped, fresh = (e.content for e in subject.pictures if not subject.staleness(e.content))
    checked = measures.people_alerted, measures.tracks_right, measures.clean_flagged
    for counts, measure in product(shipped, checked):  # stale ones fail test_evidence.py
        stored, now = (measure(subject, each).overall.value for each in (counts, fresh))
        assert stored == pytest.approx(now, abs=0.03), "run `make figures`"


def test_a_flight_stays_in_one_batch_and_unnamed_neighbours_share_one():
    named = [LabelledImage(Path(), (), source="a", group="xy"[at % 2]) for at in range(4)]
    found = batches([*named, *[LabelledImage(Path(), (), source="b")] * 2 * MOST_BATCHES])
    assert found[:3] == [[0, 2], [1, 3], [4, 5]]
    assert len(found) == 2 + MOST_BATCHES


def has_a_busy_worker(pid):
    """A worker has a second thread once it has a result to send."""
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return any(len([*Path(f"/proc/{child}/task").iterdir()]) > 1 for child in children)


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)]
)
def test_an_interrupted_run_leaves_no_process_and_no_results(coco, tmp_path, send, number):
    arguments = "evaluate", coco("a.json", [0]), "--renders=100000", "--out", tmp_path / "out"
    command = [sys.executable, "-m", "drone_autonomy", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            wait_for(lambda: has_a_busy_worker(process.pid))
            send(process.pid, number)
            # The workers share the pipe, so it ends only when the last of them has.
            assert b"Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode
    assert not any((tmp_path / "out").iterdir())
