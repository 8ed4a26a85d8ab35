import subprocess
import sys

import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.sim.gazebo.trial import SHIPPED, check_folders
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


def test_an_earlier_flights_report_is_left_alone(tmp_path):
    report = tmp_path / "snow" / "report" / "report.html"
    report.parent.mkdir(parents=True)
    report.write_text("mine")
    flown = sim("clear", "snow", "--out", tmp_path)
    assert (flown.returncode, flown.stdout, report.read_text()) == (2, "", "mine")
    assert "report.html is in the way" in flown.stderr


def test_two_scenarios_cannot_share_a_folder(tmp_path):
    with pytest.raises(InputError, match="two scenarios are named snow"):
        check_folders([tmp_path / "snow", tmp_path / "snow"], overwrite=True)
