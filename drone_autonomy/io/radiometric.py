"""Undoes any palette of a radiometric JPEG, by the sensor's readings that the file carries."""

import struct
from itertools import combinations_with_replacement
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image
from drone_autonomy.io.thermal import white_hot

DJI_SEGMENTS = ("APP3", "APP4")
"""The readings are little-endian 16-bit counts, split over many segments. The XT S uses APP4."""
DJI_SENSORS = ((512, 640), (1024, 1280))
FLIR_READINGS = (1, 2)
"""The type and subtype of FLIR's record of little-endian counts, as ExifTool documents them."""
GREY_WITHIN = 8  # levels
LEAST_EXPLAINED = 0.7
"""Where colour tells less of the heat than this, the picture was zoomed, cropped or turned."""
_CELL = 16  # levels of each channel


def without_palette(path: Path, image: Image) -> Image:
    """Return a file's picture as white-hot, or as it is if it is grey or has no readings that fit.

    The readings only say which colour is the hotter. The picture keeps its own detail and geometry.
    """
    heat = _heat(path)
    if heat is None or np.ptp(image[::2, ::2], axis=2).max() <= GREY_WITHIN:
        return image
    shown = cv2.resize(image, heat.shape[::-1], interpolation=cv2.INTER_NEAREST)
    sample, truth = np.asarray(shown[::2, ::2], np.uint8).reshape(-1, 3), heat[::2, ::2].ravel()
    cell = np.ravel_multi_index(tuple(sample.T // _CELL), (256 // _CELL,) * 3)
    # A person may be the only thing of their colour, so a rare colour counts as a common one does.
    weights = np.bincount(cell)[cell] ** -0.5
    terms = _terms(sample)
    fit = np.linalg.lstsq(terms * weights[:, None], truth * weights, rcond=1e-4)[0]
    if np.var(terms @ fit - truth) >= (1 - LEAST_EXPLAINED) * np.var(truth):
        return image
    grey = (_terms(image.reshape(-1, 3)) @ fit).clip(0, 255).round().astype(np.uint8)
    return np.dstack([grey.reshape(image.shape[:2])] * 3)


def _heat(path: Path) -> Image | None:
    with PIL.Image.open(path) as file:
        segments = getattr(file, "applist", ())
    for name in DJI_SEGMENTS:
        counts = b"".join(data for marker, data in segments if marker == name)
        for rows, columns in DJI_SENSORS:
            if len(counts) == 2 * rows * columns:
                return white_hot(np.frombuffer(counts, "<u2").reshape(rows, columns))
    try:
        return _flir_heat(b"".join(data[8:] for _, data in segments if data.startswith(b"FLIR\0")))
    except (struct.error, ValueError):  # there are no such segments, or they are cut short
        return None


def _flir_heat(records: bytes) -> Image | None:
    """Read FLIR's FFF records, which DJI's XT2 and XTR write too."""
    order = "<" if any(records[20:21]) else ">"  # the version there, 100 or so, fills one byte
    directory, entries = struct.unpack_from(f"{order}24x2I", records)
    for entry in range(entries):
        *kind, start = struct.unpack_from(f"{order}2H8xI", records, directory + 32 * entry)
        if tuple(kind) == FLIR_READINGS:
            columns, rows = struct.unpack_from("<2x2H", records, start)
            counts = np.frombuffer(records, "<u2", rows * columns, start + 32)
            return white_hot(counts.reshape(rows, columns)) if counts.size else None
    return None


def _terms(colours: Image) -> Floats:
    """Return the terms of a cubic in blue, green and red, a row for each colour."""
    factors = [*(colours.T / np.float32(128) - 1), np.ones(len(colours), np.float32)]
    return np.stack([a * b * c for a, b, c in combinations_with_replacement(factors, 3)]).T
