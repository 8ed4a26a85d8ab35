"""People and things: built from simple solids, and drawn as sprites."""
