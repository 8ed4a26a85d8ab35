"""What a camera does to a picture: haze, lens, tone curve, sharpening, noise and the codec."""

from dataclasses import dataclass

import cv2
import numpy as np

from drone_autonomy.core.types.frames import Image
from drone_autonomy.sim.fields import Array, Rng, Shape, blur, grain, three, through_jpeg, to_bytes


@dataclass(frozen=True)
class Optics:
    """One camera's settings and one exposure's noise, so that two pictures can share both."""

    colour_matrix: Array
    blur_px: float
    sharpening: float
    sharpening_px: float
    noise: Array
    tone_curve: Array
    jpeg_quality: int

    @classmethod
    def random(cls, rng: Rng, shape: Shape, *, grey: bool = False) -> "Optics":
        fade = 1 if grey else rng.uniform(-0.25, 0.3)
        haze = 0.25 * rng.random() ** 2.5
        balance = np.ones((3, 1)) if grey else rng.normal(1, 0.025, (3, 1))
        mix = (np.eye(3) * (1 - fade) + fade / 3) * balance * (1 - haze)
        noise = three(grain(rng, shape)) if grey or rng.random() < 0.5 else grain(rng, shape, 3)
        levels = np.linspace(0, 1, 256) ** rng.uniform(0.85, 1.15)
        levels += (levels**2 * (3 - 2 * levels) - levels) * rng.uniform(-0.1, 0.5)
        return cls(
            colour_matrix=np.hstack([mix, balance * haze * rng.uniform(0.4, 0.8)]),
            blur_px=0.25 + 0.8 * rng.random() ** 1.7 + 0.25 * grey,
            sharpening=1.5 * rng.random() ** 2,
            sharpening_px=rng.uniform(0.8, 1.8),
            noise=noise * (0.018 * rng.random() ** 2),
            tone_curve=np.rint(levels * 255).astype(np.uint8),
            jpeg_quality=int(rng.integers(50, 97)),
        )

    def capture(self, picture: Array) -> Image:
        """Turn light, as float BGR, into the frame that the camera would send."""
        light = blur(cv2.transform(picture, self.colour_matrix), self.blur_px)
        image = cv2.LUT(to_bytes(light + self.noise, 255), self.tone_curve)
        soft = blur(image, self.sharpening_px)
        image = cv2.addWeighted(image, 1 + self.sharpening, soft, -self.sharpening, 0)
        return through_jpeg(image, self.jpeg_quality)
