"""Pixels to ground positions, and the map of what was searched."""
