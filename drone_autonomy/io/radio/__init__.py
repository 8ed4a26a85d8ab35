"""The radio link between a drone and the ground station: the team's key, and the messages."""
