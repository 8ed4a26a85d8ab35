import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from drone_autonomy.cli.rules import command
from drone_autonomy.core.errors import InputError
from test.core.decision.helpers import RULES, without

AR3 = {"stamp": 4.2, "rule": "AR3", "priority": "low", "sighting": 3, "mode": "searching"}
SAW = {"stage": "new", "score": "0.5", "alert_threshold": "0.35", "detect_threshold": "0.7"}


def rules(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        (RULES, 0, "rules pass"),
        (without("AR2"), 1, "no rule handles this"),
        (RULES.replace("track it and", "trak it and"), 2, "column 19: unknown word 'trak'"),
    ],
    ids=["good", "unsafe", "misspelt"],
)
def test_check_exits_with_its_verdict(tmp_path, text, status, said):
    (tmp_path / "team.ears").write_text(text)
    arguments = [sys.executable, "-m", "drone_autonomy", "rules", "check", tmp_path / "team.ears"]
    result = subprocess.run(arguments, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == status
    assert said in " ".join((result.stdout + result.stderr).split())
    assert "Traceback" not in result.stderr


def test_check_takes_the_file_and_thresholds_from_the_settings(tmp_path):
    own = "MINE: When a new candidate is seen and the score is below 0.5, the drone shall carry on."
    (tmp_path / "team.ears").write_text(rules("show").output + own)
    using = "--set", f"decision.rules={tmp_path / 'team.ears'}"
    assert rules("check", *using).exit_code == 0
    assert "MINE" in rules("check", *using, "--set", "decision.detect_threshold=0.4").output


def test_the_manuals_recipes_pass_the_check_and_its_words_exist(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    recipes = manual.partition("More recipes:")[2].split("```")[1].removeprefix("text")
    (tmp_path / "team.ears").write_text(rules("show").output + recipes)
    assert rules("check", tmp_path / "team.ears").exit_code == 0
    glossed, words = re.findall(r"(?m)^\| `([^`]+)`", manual), rules("words").output
    assert len(glossed) > 5
    assert [phrase for phrase in glossed if f"  {phrase}\n" not in words] == []


def test_the_diagram_draws_each_change_of_mode_with_its_rules():
    assert "    searching --> awaiting_operator: AR2, ASK\n" in rules("diagram").output


def test_explain_sets_a_decision_beside_its_rule(tmp_path):
    lines = [AR3, {**AR3, "readings": SAW, "reason": "Possible \x1b[2Jperson."}]
    (tmp_path / "events.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert rules("explain", tmp_path).output.count("AR3 fired on sighting 3 at 4.20 s") == 2
    output = rules("explain", tmp_path / "events.jsonl", "--line", 2).output
    assert output.count("When a new candidate is seen") == 1
    assert "score=0.5, alert_threshold=0.35" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"index": 0, "stamp": 0.0}', "not a decision from events.jsonl: rule"),
        ('{"stamp": 4.2, "ru', "not a decision"),
        (json.dumps({**AR3, "rule": "MINE"}), "with --rules"),
        (json.dumps({**AR3, "readings": {"fog": "0.9"}}), "with --rules"),
        ("", "no decision on line 1"),
    ],
)
def test_explain_refuses_what_it_cannot_explain(tmp_path, line, message):
    (tmp_path / "events.jsonl").write_text(line)
    with pytest.raises(InputError, match=message):
        rules("explain", tmp_path, "--line", 1)
