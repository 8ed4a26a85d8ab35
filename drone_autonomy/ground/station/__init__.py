"""The ground station's state: its drones, its queue and the operator's answers."""
