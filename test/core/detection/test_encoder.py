import numpy as np

from drone_autonomy.core.detection.encoder import Encoder
from test import river


def test_a_patch_is_nearer_its_shifted_self_than_noise_whatever_else_is_asked():
    image, encoder = river.clip()[0], Encoder(threads=1)
    noise = np.random.default_rng(0).integers(256, size=(50, 70, 3), dtype=np.uint8)
    patch, shifted, other = encoder.encode([image[:120, :120], image[4:124, 4:124], noise])
    assert np.linalg.norm(patch - shifted) < 0.5 * np.linalg.norm(patch - other)
    np.testing.assert_allclose(encoder.encode([image[:120, :120]])[0], patch, atol=1e-5)
    assert encoder.encode([]).shape == (0, len(patch))
