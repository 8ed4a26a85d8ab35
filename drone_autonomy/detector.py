"""`drone_autonomy.Detector`: the model for one picture at a time, from Python."""

import numpy as np
from numpy.typing import ArrayLike

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.io.messages.images import ImageError, check_size, displayable


class Detector:
    """Finds people in single pictures, and says whether to believe the result."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._perception = Perception(settings or Settings())

    def detect(self, picture: ArrayLike, *, rgb: bool = False) -> Observation:
        """Judge one picture alone. The result has `.detections` and `.reliability`.

        Colour is blue, green and red, as OpenCV reads it, unless `rgb`. One channel is thermal.
        """
        samples = np.asarray(picture)
        if samples.ndim not in (2, 3) or samples.shape[2:] not in ((), (1,), (3,), (4,)):
            raise InputError(
                "a picture is an array of rows, columns and perhaps 1, 3 or 4 channels, "
                f"not {type(picture).__name__} of shape {samples.shape}"
            )
        if samples.ndim == 3:
            order = [2, 1, 0] if rgb else slice(3)
            samples = samples[..., 0] if samples.shape[2] == 1 else samples[..., order]
        try:
            check_size(samples.shape[1], samples.shape[0])
            image = displayable(samples)
        except ImageError as error:
            raise InputError(str(error)) from None
        return self._perception.observe_photo(Frame(0.0, image))
