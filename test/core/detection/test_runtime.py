import ctypes.util
import subprocess
import sys

import numpy as np
import pytest

from drone_autonomy.core.detection import runtime
from drone_autonomy.core.detection.bundle import Bundle
from drone_autonomy.core.detection.runtime import NetworkError, Runtime
from drone_autonomy.core.detection.sessions import CpuSession
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.detector import DetectorSettings
from test import river

without_gpu = pytest.mark.skipif(bool(ctypes.util.find_library("cuda")), reason="there is a GPU")


@without_gpu
def test_with_no_gpu_it_runs_int8_on_the_cpu_and_says_so():
    chosen = Runtime(Bundle.open(), DetectorSettings())
    assert (chosen.provider, chosen.precision, chosen.warning) == ("cpu", "int8", "")


@without_gpu
@pytest.mark.parametrize("provider", ["cuda", "tensorrt"])
def test_a_provider_that_was_asked_for_and_is_missing_is_an_error(provider):
    with pytest.raises(InputError, match=f"the {provider} provider does not work here"):
        Runtime(Bundle.open(), DetectorSettings(provider=provider))


def test_onnx_runtime_keeps_no_usage_reports_or_device_id(tmp_path):
    script = "from drone_autonomy.core.pipeline import *; Perception(Settings())"
    subprocess.run([sys.executable, "-c", script], env={"HOME": tmp_path}, check=True, timeout=120)
    assert not [
        path for path in tmp_path.rglob("*") if "onnxruntime" in str(path.relative_to(tmp_path))
    ]


class FailingGpu:
    """Starts, and then fails on each frame, as a GPU does that falls off the bus."""

    def __init__(self, *_):
        pass

    def run(self, *_):
        raise RuntimeError("CUDA failure 719:\nunspecified launch failure")


def test_a_gpu_that_fails_in_flight_gives_way_to_the_cpu(monkeypatch):
    monkeypatch.setattr(runtime, "GpuSession", FailingGpu)
    chosen = Runtime(Bundle.open(), DetectorSettings())
    for provider in ("tensorrt", "cuda"):
        with pytest.raises(NetworkError, match=f"failed on {provider}: CUDA failure 719: unspec"):
            chosen.run(river.clip()[0])
    assert len(chosen.run(river.clip()[0])[1].boxes)
    assert (chosen.provider, chosen.precision) == ("cpu", "int8")


def test_a_gpu_that_failed_once_is_warned_of_and_then_taken_back(monkeypatch):
    class FlakyGpu(CpuSession):
        failing = True

        def __init__(self, network, *_):
            super().__init__(network, 1)

        def run(self, *arguments):
            return FailingGpu().run() if FlakyGpu.failing else super().run(*arguments)

    monkeypatch.setattr(runtime, "GpuSession", FlakyGpu)
    chosen, picture = Runtime(Bundle.open(), DetectorSettings()), river.scene(1).image
    for wait_frames in (30, 60):
        assert (chosen.provider, chosen.warning) == ("tensorrt", "")
        with pytest.raises(NetworkError):
            chosen.run(picture)
        for _ in range(wait_frames):
            assert "on cuda: the network failed on tensorrt" in chosen.warning
            chosen.next_frame()
    FlakyGpu.failing = False
    assert len(chosen.run(picture)[1].boxes)
    assert (chosen.provider, chosen.warning) == ("tensorrt", "")


@without_gpu
def test_a_gpu_that_does_not_start_is_warned_of_and_tried_again(monkeypatch):
    monkeypatch.setattr(runtime, "has_gpu", lambda: True)
    chosen = Runtime(Bundle.open(), DetectorSettings())
    assert "on cpu: the cuda provider does not work here" in chosen.warning
    monkeypatch.setattr(runtime, "GpuSession", FailingGpu)
    for _ in range(runtime.FIRST_RETRY_FRAMES):
        chosen.next_frame()
    assert chosen.provider == "cuda"


def test_a_provider_that_was_asked_for_is_tried_again_and_never_replaced(monkeypatch):
    monkeypatch.setattr(runtime, "GpuSession", FailingGpu)
    chosen = Runtime(Bundle.open(), DetectorSettings(provider="cuda"))
    for _ in range(3):
        with pytest.raises(NetworkError, match="failed on cuda"):
            chosen.run(river.clip()[0])


def test_outputs_that_are_not_numbers_are_a_failure(monkeypatch):
    real = CpuSession.run

    def poisoned(*arguments):
        outputs = real(*arguments)
        outputs.regions[0, 0] = np.nan
        return outputs

    monkeypatch.setattr(CpuSession, "run", poisoned)
    with pytest.raises(NetworkError, match="not numbers"):
        Runtime(Bundle.open(), DetectorSettings(provider="cpu")).run(river.clip()[0])
