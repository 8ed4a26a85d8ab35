"""Settings of the detector."""

from typing import Literal

from pydantic import Field

from drone_autonomy.core.settings.section import Section, Share


class DetectorSettings(Section):
    """Which network runs, and where."""

    bundle: str = ""
    """The model bundle's folder. Empty means the one that ships with the package."""
    provider: Literal["auto", "tensorrt", "cuda", "cpu"] = "auto"
    """`auto` takes the first that works of TensorRT, CUDA and the CPU. Any other must work."""
    precision: Literal["auto", "int8", "float16"] = "auto"
    """`auto` is `float16` on a GPU and `int8` on the CPU."""
    threads: int = Field(default=0, ge=0, le=256)
    """CPU threads for the network. 0 means one for each core that the process may use."""
    engine_cache: str = "~/.cache/drone_autonomy/tensorrt"
    """Where TensorRT keeps the engines that it builds."""
    frame_width: int = Field(default=1920, ge=1, le=16384)
    """The width in pixels that a GPU warms up for. Other sizes work, after a pause to prepare."""
    frame_height: int = Field(default=1080, ge=1, le=16384)
    """The height in pixels that a GPU warms up for."""
    min_score: Share = 0.1
    """The lowest score that is reported."""
    max_detections: int = Field(default=300, ge=1, le=1000)
    """The most detections in one frame. The strongest are kept."""
    verify_per_s: float = Field(default=4.0, ge=0, le=1000)
    """How many candidates the verifier looks at in a second of video, at most."""
    verify_per_photo: int = Field(default=60, ge=0, le=1000)
    """How many candidates of a photo it looks at, at most. The strongest go first."""
    yolo: str = ""
    """Your own detector, a YOLO file in ONNX. It earns no credit on the map: see `calibrate`."""
