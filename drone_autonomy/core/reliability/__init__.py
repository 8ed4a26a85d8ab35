"""How far the detector can be trusted on this frame, and why."""
