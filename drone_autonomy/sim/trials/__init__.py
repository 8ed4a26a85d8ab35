"""Flight trials that qualify an autopilot's firmware, in its own simulator."""
