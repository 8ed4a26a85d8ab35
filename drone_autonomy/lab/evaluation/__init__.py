"""Measures a bundle on labelled images. It needs no torch."""
