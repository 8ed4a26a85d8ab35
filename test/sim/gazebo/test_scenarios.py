import subprocess
import sys

import pytest

from drone_autonomy.sim.gazebo.trial import SHIPPED
from drone_autonomy.sim.scenario import Expected, load_scenario


def sim(*arguments):
    command = [sys.executable, "-m", "drone_autonomy", "sim", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=850, check=False)


@pytest.mark.heavy
@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", ["clear", "snow"])
def test_the_flight_goes_as_expected(gazebo, tmp_path, name):
    flown = sim(name, "--gazebo", gazebo, "--out", tmp_path)
    assert flown.returncode == 0, flown.stdout + flown.stderr
    assert (tmp_path / name / "report" / "report.html").is_file()


@pytest.mark.heavy
@pytest.mark.timeout(900)
def test_a_users_scenario_that_goes_otherwise_fails(gazebo, tmp_path):
    path = tmp_path / "empty river.yaml"
    path.write_text("duration_s: 1\nroute_m: [[0, 0], [50, 0]]\nexpect: {rules: [AR1]}")
    flown = sim(path, "--gazebo", gazebo, "--out", tmp_path)
    assert flown.returncode == 1
    assert "AR1 did not fire" in flown.stdout


@pytest.mark.parametrize("name", SHIPPED)
def test_each_shipped_scenario_loads_and_expects_something(name):
    assert load_scenario(SHIPPED[name]).expect != Expected()


def test_an_unknown_name_lists_those_that_ship():
    flown = sim("blizzard")
    assert flown.returncode == 2
    assert "clear" in flown.stderr
