"""Thresholds from labelled flights and a budget, with bounds that take flights as the samples."""
