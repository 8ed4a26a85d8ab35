"""The lens of a camera that does not publish its own."""

from pathlib import Path

import yaml
from pydantic import BaseModel, Field, ValidationError

from drone_autonomy.core.errors import InputError, faults_of
from drone_autonomy.core.geo.camera import camera_from_fov, camera_from_info, fitted
from drone_autonomy.core.settings.camera import CameraSettings
from drone_autonomy.core.settings.files import read_text
from drone_autonomy.core.types.frames import Camera


class _CameraMatrix(BaseModel):
    data: list[float] = Field(min_length=9, max_length=9)


class _Coefficients(BaseModel):
    data: list[float]


class _CalibrationFile(BaseModel):
    image_width: int = Field(le=100_000)
    image_height: int = Field(le=100_000)
    camera_matrix: _CameraMatrix
    distortion_model: str = "plumb_bob"
    distortion_coefficients: _Coefficients


class StatedLens:
    """A calibration file or a field of view, or neither. Raises `InputError` for a bad file."""

    def __init__(self, settings: CameraSettings) -> None:
        self._calibrated = _read(Path(settings.calibration)) if settings.calibration else None
        self._fov_deg = settings.horizontal_fov_deg

    def at(self, width: int, height: int) -> Camera | None:
        """Give the intrinsics for a picture of this size, if they are known."""
        if self._calibrated or not self._fov_deg:
            return fitted(self._calibrated, width, height)
        return camera_from_fov(width, height, self._fov_deg)


def _read(path: Path) -> Camera:
    try:
        file = _CalibrationFile.model_validate(yaml.load(read_text(path), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{path} is not the YAML of a ROS camera calibration") from None
    except ValidationError as error:
        raise InputError(f"{path} is not a ROS camera calibration: {faults_of(error)}") from None
    size, terms = (file.image_width, file.image_height), file.distortion_coefficients.data
    camera = camera_from_info(*size, file.camera_matrix.data, terms, file.distortion_model)
    if camera is None:
        raise InputError(f"{path} has no focal length, or a distortion model that is not known")
    return camera
