import json
import signal
import subprocess
import sys

import httpx
import pytest

from test.waiting import wait_for

DEMO = [sys.executable, "-m", "drone_autonomy", "demo"]


def demo(*arguments, folder):
    return subprocess.run(
        [*DEMO, *arguments], cwd=folder, capture_output=True, text=True, timeout=550, check=False
    )


@pytest.mark.timeout(600)
def test_the_demo_shows_the_three_rules_and_ends_with_its_report(tmp_path):
    result = demo(folder=tmp_path)
    out = tmp_path / "out" / "demo"
    assert result.returncode == 0, result.stderr
    assert "Unlike" not in result.stdout, result.stdout
    assert result.stdout.splitlines()[-1] == f"Report: {out / 'report.html'}"
    assert json.loads((out / "summary.json").read_text())["same_decisions_as_flight"]

    events = [json.loads(line) for line in (out / "events.jsonl").read_text().splitlines()]
    assert all(event["rule"] in result.stdout for event in events)
    rules = {}
    for event in events:
        rules.setdefault(event["sighting"], []).append(event["rule"])
    (in_clear,) = (fired for fired in rules.values() if "AR1" in fired)
    (in_snow,) = (fired for fired in rules.values() if "AR2" in fired)
    assert in_clear[0] == "AR3", "a first glimpse does not stop the drone"
    assert "AR2" not in in_clear
    assert in_snow[-2:] == ["AR2", "CONFIRM"]


def test_the_demo_leaves_other_results_alone(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    result = demo("--out", ".", folder=tmp_path)
    assert (result.returncode, (tmp_path / "report.html").read_text()) == (2, "mine")
    assert "report.html is in the way" in result.stderr


def test_a_node_that_cannot_start_ends_the_demo_with_its_reason(tmp_path):
    result = demo("--set", "decision.rules=missing.ears", folder=tmp_path)
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert "missing.ears" in line


def test_with_the_console_three_drones_report_to_the_user_until_interrupted(tmp_path):
    arguments = [*DEMO, "--console", "--set", "fleet.port=0"]
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = next(line for line in process.stdout if line.startswith("Console:")).split()[1]

            def view():
                return httpx.get(f"{link}api/view", timeout=30, trust_env=False).json()

            next(line for line in process.stdout if " AR3 " in line)
            wait_for(lambda: len(view()["drones"]) == 3 and view()["queue"])
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
