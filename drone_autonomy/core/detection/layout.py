"""What the network takes and gives. Training and inference both hold to it."""

from drone_autonomy.core.types.detections import Posture

MID_GREY = 115
"""The pixel value that the network reads as zero, and that pads a frame."""
PIXEL_SPREAD = 57.375
REGION_PX = 32
"""The side of a region. A frame is padded to whole regions."""
SMALLEST_SIDE_PX = 192
"""A smaller frame is padded to this, so that it has as many cells as the network picks."""

POSTURES = (Posture.IN_WATER, Posture.LYING, Posture.UPRIGHT)
PERSON_NAMES = {"person", "people", "pedestrian", "human", "swimmer"}
"""The classes that are people, in others' labels and detectors."""

LEVELS = ((4, 16.0), (16, 64.0))
"""The spacing and the side of the default boxes, in pixels."""
BEST_CELLS = (512, 128)
"""How many cells of the fine and of the coarse map have their boxes put out."""
BOX_OUTPUTS = 18 + len(POSTURES)
"""A Dirichlet (2), offsets (4), their Normal-Inverse-Gamma (12) and the postures."""

TERRAINS = ("water", "bank", "vegetation", "built", "snow")
TAGS = ("low_light", "fog", "rain", "snow", "glare", "blur", "noise")
PERSON_SIZES_PX = (8, 16, 32, 64)
"""Each region says whether it would show a person of these sizes (the root of the box's area)."""
REGION_OUTPUTS = (len(PERSON_SIZES_PX), len(TERRAINS), len(TAGS) + 1)
"""Visibility by size, terrain, and how strong each tagged condition and any fault at all is."""

FEATURE_WIDTH = 64
FEATURE_GROUPS = {
    "texture": slice(0, 64),
    "objects": slice(64, 128),
    "layout": slice(128, 256),
    "conditions": slice(256, 320),
}
"""The parts of a scene's features, from the network's shallow layers to its region head."""

BLIND_BELOW = 0.5
"""Weather blinds the network if it leaves under this share of the people found in clear air."""
MATCH_IOU = 0.3
"""A detection that overlaps a person this much has found them: a searcher needs no tighter box."""
