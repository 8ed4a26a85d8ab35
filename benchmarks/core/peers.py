"""Time one Ultralytics set-up. `speed.py` runs this in the peers' own environment.

Usage: peers.py MODEL FORMAT JOB INPUT, in a folder that keeps the exports. The last line printed
is JSON: each frame's milliseconds. The peers have one class and untrained weights, so they find
nothing and spend no time on suppression.
"""

import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false")
os.environ.update(ORT_DISABLE_TELEMETRY="1", CI="true", NNCF_CI="1")  # no usage reports

import cv2
import numpy as np
from ultralytics import YOLO
from ultralytics.nn.tasks import DetectionModel

FULL_HD = (1088, 1920)
TILE = (640, 640)
WARM_UP = 2


def exported(name: str, form: str, size: tuple[int, int], frames: np.ndarray) -> str:
    path = Path(f"{name}-{form}-{size[0]}{'.onnx' if 'onnx' in form else '_openvino_model'}")
    if path.exists():
        return str(path)
    if "openvino" in form:
        convert(exported(name, "onnx", size, frames), path, frames[:2] if "int8" in form else None)
    else:
        model = YOLO(f"{name}.yaml")
        model.model = DetectionModel(f"{name}.yaml", nc=1, verbose=False)
        model.model.args, model.model.task = {"imgsz": size, "data": None}, "detect"
        on_gpu = {"half": True, "device": 0} if "fp16" in form else {}
        shutil.move(model.export(format="onnx", imgsz=size, **on_gpu), path)
    return str(path)


def convert(source: str, folder: Path, calibration: np.ndarray | None) -> None:
    """Make an OpenVINO model of an ONNX one. Ultralytics' own export fails on current torch."""
    import nncf
    import onnx
    import openvino

    model = openvino.convert_model(source)
    if calibration is not None:
        blobs = [cv2.dnn.blobFromImage(frame, 1 / 255, FULL_HD[::-1]) for frame in calibration]
        model = nncf.quantize(model, nncf.Dataset(blobs), preset=nncf.QuantizationPreset.MIXED)
    openvino.save_model(model, folder / "model.xml")
    metadata = {entry.key: entry.value for entry in onnx.load(source).metadata_props}
    (folder / "metadata.yaml").write_text(json.dumps(metadata))


def tiled(model: str) -> Callable[[np.ndarray], object]:
    from sahi import AutoDetectionModel
    from sahi.predict import get_sliced_prediction

    detector = AutoDetectionModel.from_pretrained("ultralytics", model_path=model, device="cpu")
    tiles = {"slice_height": TILE[0], "slice_width": TILE[1], "perform_standard_pred": False}
    return partial(get_sliced_prediction, detection_model=detector, verbose=0, **tiles)


def main(name: str, form: str, job: str, source: str) -> None:
    if job == "video":
        model = YOLO(exported(name, form, FULL_HD, np.empty(0)), task="detect")
        print(sum(1 for _ in model.predict(source, imgsz=FULL_HD, stream=True)))
        return
    frames = np.load(source)
    model = exported(name, form, TILE if job == "tiled" else FULL_HD, frames)
    work = tiled(model) if job == "tiled" else partial(YOLO(model, task="detect"), imgsz=FULL_HD)
    times_ms = []
    for frame in [*frames[:WARM_UP], *frames]:
        started_s = time.perf_counter()
        work(frame)
        times_ms.append(1000 * (time.perf_counter() - started_s))
    print(json.dumps(times_ms[WARM_UP:]))


if __name__ == "__main__":
    main(*sys.argv[1:])
