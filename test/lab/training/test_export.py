"""The ONNX files that a trained network becomes."""

import numpy as np
import pytest

from drone_autonomy.core.detection.bundle import DEFAULT_BUNDLE, WEIGHTS
from drone_autonomy.core.detection.input_buffer import InputBuffer
from drone_autonomy.core.detection.sessions import CpuSession
from drone_autonomy.sim.scenes import Grounds, render_scene


@pytest.mark.heavy
def test_streamlining_changes_no_output(tmp_path, monkeypatch):
    from drone_autonomy.lab.training import export
    from drone_autonomy.lab.training.weights import load_network

    network = load_network(DEFAULT_BUNDLE / WEIGHTS)
    images = [render_scene(np.random.default_rng(seed), Grounds(())).image for seed in range(3)]
    images[0][:8], images[0][-8:] = 0, 255  # the plain graph's input then has a byte's own steps
    export.export_int8(network, tmp_path / "fast.onnx", images)
    monkeypatch.setattr(export, "streamlined", lambda model: model)
    export.export_int8(network, tmp_path / "plain.onnx", images)

    image = images[1][:300, :420]
    fast, plain = (
        CpuSession(tmp_path / name, threads=1).run(InputBuffer(300, 420), image)
        for name in ("fast.onnx", "plain.onnx")
    )
    for ours, theirs in zip(fast, plain, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=0.01)
