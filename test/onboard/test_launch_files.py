"""The `launch` packages are on no registry, so these run each file against stand-ins for them."""

import importlib
import runpy
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import setuptools

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.loading import load_settings, unflatten
from drone_autonomy.io.ros.parameters import is_setting

ROOT = Path(__file__).parents[2]
LAUNCH_FILES = sorted(path.name for path in ROOT.glob("launch/*.launch.py"))
COMMON_PARAMETERS = {"config", "overrides", "use_sim_time"}


@pytest.fixture
def executables(monkeypatch):
    """Each executable that `setup.py` installs, with its module and function."""
    monkeypatch.setattr(setuptools, "setup", MagicMock())
    runpy.run_path(f"{ROOT}/setup.py")
    scripts = setuptools.setup.call_args.kwargs["entry_points"]["console_scripts"]
    return {name: target.split(":") for name, target in (line.split(" = ") for line in scripts)}


@pytest.fixture
def launch(monkeypatch, tmp_path):
    """Run a launch file, and give the keyword arguments of each node that it starts."""
    actions, ros_actions = MagicMock(), MagicMock()
    modules = {"launch.actions": actions, "launch_ros.actions": ros_actions}
    for name, module in {"launch": MagicMock(), "launch_ros": MagicMock(), **modules}.items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    def run(name, **given):
        runpy.run_path(f"{ROOT}/launch/{name}")["generate_launch_description"]()
        arguments = {
            call.args[0]: call.kwargs.get("default_value", "given")
            for call in actions.DeclareLaunchArgument.call_args_list
        }
        context = SimpleNamespace(launch_configurations={**arguments, **given})
        for call in actions.OpaqueFunction.call_args_list:
            call.kwargs["function"](context)
        return {call.kwargs["executable"]: call.kwargs for call in ros_actions.Node.call_args_list}

    yield run
    sys.modules.pop("drone_autonomy.onboard.launching", None)


def settings_of(node):
    return load_settings(None, node["parameters"][0].get("overrides"))


def test_every_executable_is_a_real_function(executables):
    for module, function in executables.values():
        assert callable(getattr(importlib.import_module(module), function))


@pytest.mark.parametrize("name", LAUNCH_FILES)
def test_a_launch_file_names_real_executables_and_parameters(launch, executables, name):
    nodes = launch(name)
    assert nodes
    for executable, node in nodes.items():
        assert node["package"] == "drone_autonomy"
        source = Path(importlib.import_module(executables[executable][0]).__file__).read_text()
        for parameters in node.get("parameters", []):
            unflatten({key: value for key, value in parameters.items() if is_setting(key)})
            load_settings(None, parameters.get("overrides"))
            own = {key for key in parameters if not is_setting(key)} - COMMON_PARAMETERS
            assert all(f'"{key}"' in source for key in own)


def test_the_autopilot_link_starts_only_when_it_has_a_url(launch):
    assert set(launch("autonomy.launch.py")) == {"perception_node", "decision_node", "gateway_node"}
    nodes = launch("autonomy.launch.py", **{"mavlink.url": "udpin:127.0.0.1:14540"})
    assert settings_of(nodes["mavlink_node"]).mavlink.url == "udpin:127.0.0.1:14540"


def test_the_camera_topics_follow_the_image_argument(launch):
    nodes = launch("autonomy.launch.py", image="/camera/image_raw")
    assert dict(nodes["perception_node"]["remappings"]) == {
        "image": "/camera/image_raw",
        "image/compressed": "/camera/image_raw/compressed",
        "camera_info": "/camera/camera_info",
    }


def test_a_misspelt_setting_stops_the_launch(launch):
    with pytest.raises(InputError, match="detect_threshold"):
        launch("autonomy.launch.py", **{"decision.detect_treshold": "0.8"})


def test_a_replay_neither_flies_nor_touches_the_real_journal(launch, tmp_path):
    nodes = launch("replay.launch.py", **{"mavlink.url": "udpin:127.0.0.1:14540"})
    assert "mavlink_node" not in nodes
    assert Path(settings_of(nodes["decision_node"]).recorder.folder).is_relative_to(tmp_path)


@pytest.mark.parametrize("name", ["replay.launch.py", "sim.launch.py"])
def test_a_rehearsal_leaves_no_recording_behind(launch, monkeypatch, name):
    at_exit = ExitStack()
    monkeypatch.setattr("atexit.register", at_exit.callback)
    with at_exit:
        folder = Path(settings_of(launch(name)["decision_node"]).recorder.folder)
        (folder / "journal.sqlite").touch()
    assert not folder.exists()
