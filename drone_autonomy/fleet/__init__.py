"""Supervising a fleet: the ground station's queue, and the journal that both ends keep."""
