"""Data, network, losses, export and fitting. Nothing here runs on the aircraft."""
