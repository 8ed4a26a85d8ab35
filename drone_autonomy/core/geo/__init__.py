"""Pixels and telemetry to ground positions."""
