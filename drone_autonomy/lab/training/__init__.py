"""Data, network, losses and export."""
