"""The core in order: one frame in, one step out."""
