"""The ONNX files that a trained network becomes."""

import numpy as np
import pytest

from drone_autonomy.core.detection.bundle import DEFAULT_BUNDLE, WEIGHTS
from drone_autonomy.core.detection.input_buffer import InputBuffer
from drone_autonomy.core.detection.sessions import CpuSession
from drone_autonomy.sim.scenes import Grounds, render_scene
from test import river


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


@pytest.mark.heavy
def test_the_aircraft_decodes_boxes_as_training_does(tmp_path):
    import torch

    from drone_autonomy.lab.training.evidence import BoxEvidence, default_boxes
    from drone_autonomy.lab.training.export import export_float
    from drone_autonomy.lab.training.weights import load_network

    network, image = load_network(DEFAULT_BUNDLE / WEIGHTS), river.scene(1).image
    export_float(network, tmp_path / "exact.onnx", torch.float32)
    rows = CpuSession(tmp_path / "exact.onnx", 1).run(InputBuffer(320, 320), image).boxes
    with torch.no_grad():
        pixels = torch.tensor(image[None, ..., ::-1].copy()).permute(0, 3, 1, 2).float()
        boxes, defaults = BoxEvidence(network(pixels)[0][0]), default_boxes(320)
    parts = boxes.corners(defaults), boxes.spread_px(defaults), boxes.dirichlet
    wanted = torch.cat([*parts, boxes.posture_logits.softmax(-1)], 1)[boxes.score > 0.2].numpy()
    assert len(wanted) > 10
    nearest = np.abs(wanted[:, None, :4] - rows[:, :4]).sum(2).argmin(1)
    np.testing.assert_allclose(rows[nearest, :13], wanted, rtol=0.01, atol=0.01)
