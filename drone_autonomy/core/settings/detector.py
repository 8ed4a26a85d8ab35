"""Settings of the detector."""

from typing import Annotated, Literal

from pydantic import Field

from drone_autonomy.core.settings.section import ANY_CASE, Section, Share


class DetectorSettings(Section):
    """Which network runs, and where."""

    bundle: str = ""
    """The model's folder. Empty means the shipped one."""
    provider: Annotated[Literal["auto", "tensorrt", "cuda", "cpu"], ANY_CASE] = "auto"
    """`auto` takes the first that works. Any other must work."""
    precision: Annotated[Literal["auto", "int8", "float16"], ANY_CASE] = "auto"
    """`auto` is `float16` on a GPU, else `int8`."""
    threads: int = Field(default=0, ge=0, le=256)
    """The network's CPU threads. 0 means one a core."""
    engine_cache: str = "~/.cache/drone_autonomy/tensorrt"
    """Where TensorRT keeps its engines."""
    frame_width: int = Field(default=1920, ge=1, le=16384)
    """The width that a GPU warms up for."""
    frame_height: int = Field(default=1080, ge=1, le=16384)
    """The height that it warms up for."""
    min_score: Share = 0.1
    """The lowest score reported."""
    max_detections: int = Field(default=300, ge=1, le=1000)
    """The most detections a frame."""
    verify_per_s: float = Field(default=4.0, ge=0, le=1000)
    """The most candidates verified in a second of video."""
    verify_per_photo: int = Field(default=60, ge=0, le=1000)
    """The most verified in a photo."""
    yolo: str = ""
    """Your own YOLO detector, in ONNX."""
