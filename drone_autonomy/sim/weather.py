"""Spoil a picture with weather, bad light or a camera fault, at a chosen severity."""

from collections.abc import Callable

import cv2
import numpy as np

from drone_autonomy.core.reliability.camera import is_thermal
from drone_autonomy.core.types.frames import Image
from drone_autonomy.sim.faults import air, lens, light, link, sensor, view
from drone_autonomy.sim.fields import Array, Rng, to_bytes

_Fault = Callable[[Array, float, Rng], Array]

_FITTED: dict[str, _Fault] = {
    "fog": air.fog,
    "snow": air.snow,
    "rain": air.rain,
    "low_light": light.low_light,
    "glare": light.glare,
    "overexposure": light.overexposure,
    "motion_blur": lens.motion_blur,
    "defocus": lens.defocus,
    "noise": sensor.noise,
    "compression": sensor.compression,
    "wet_lens": lens.wet_lens,
    "low_contrast": light.low_contrast,
    "low_resolution": sensor.low_resolution,
    "obstruction": lens.obstruction,
}
_UNTRAINED: dict[str, _Fault] = {
    fault.__name__: fault
    for fault in (
        *(link.macroblocks, link.smear, link.interlacing, link.posterizing, link.wrong_colours),
        *(link.wrong_tones, link.fixed_pattern, link.sharpening, link.denoising, link.overlay),
        *(view.mesh, view.debris, view.cracks, view.shimmer, view.reflection, view.spin),
        *(view.banding, view.searchlight, view.mixture),
    )
}
_HELD_OUT: dict[str, _Fault] = {
    "smoke": air.smoke,
    "frost": lens.frost,
    "interference": sensor.interference,
    "vibration": lens.vibration,
    "dust": view.dust,
    "grass": view.grass,
    "facets": view.facets,
    "ringing": link.ringing,
}
_FAULTS = _FITTED | _UNTRAINED | _HELD_OUT

FITTED: tuple[str, ...] = tuple(_FITTED)
"""Kinds that the network trains on."""
UNTRAINED: tuple[str, ...] = tuple(_UNTRAINED)
"""Kinds that the network never sees. Reliability learns from them how the unknown looks to it."""
HELD_OUT: tuple[str, ...] = tuple(_HELD_OUT)
"""Kinds that no training or fitting may use, so that they measure what happens on the unseen."""

TAGS: dict[str, str | None] = dict.fromkeys(_FAULTS) | {
    "fog": "fog",
    "snow": "snow",
    "rain": "rain",
    "low_light": "low_light",
    "glare": "glare",
    "overexposure": "glare",
    "motion_blur": "blur",
    "defocus": "blur",
    "wet_lens": "blur",
    "low_resolution": "blur",
    "vibration": "blur",
    "spin": "blur",
    "noise": "noise",
    "interference": "noise",
}
"""What the operator would call each kind, where the taggers have a word for it."""


def spoil(image: Image, kind: str, severity: float, rng: Rng) -> Image:
    """Return a spoiled copy: barely at severity 0, and enough to lose a 25 px person at 1.

    What is drawn from `rng` never depends on the pixels, so one seed spoils two pictures of a
    size alike. A grey picture stays grey.
    """
    if kind not in _FAULTS:
        raise ValueError(f"unknown kind of weather {kind!r}; choose from {', '.join(_FAULTS)}")
    if not 0 <= severity <= 1:
        raise ValueError(f"severity {severity} is outside [0, 1]")
    spoiled = to_bytes(_FAULTS[kind](image.astype(np.float32), float(severity), rng))
    if not is_thermal(image, step_px=8):
        return spoiled
    return np.asarray(cv2.cvtColor(spoiled[..., 1], cv2.COLOR_GRAY2BGR), np.uint8)
