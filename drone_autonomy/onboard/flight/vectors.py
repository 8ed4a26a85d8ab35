"""Ways over the ground as complex metres, north + 1j * east, so that a phase is a bearing."""

from drone_autonomy.core.geo import earth
from drone_autonomy.core.types.geometry import LatLon


def vector(origin: LatLon, point: LatLon) -> complex:
    east_m, north_m = earth.offset_m(origin, point)
    return complex(north_m, east_m)


def moved(origin: LatLon, way: complex) -> LatLon:
    return earth.moved(origin, way.imag, way.real)
