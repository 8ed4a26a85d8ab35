"""Guidance, flight limits and the MAVLink link."""
