"""Fits the parts of a bundle that sit on top of the network. It needs no torch."""
