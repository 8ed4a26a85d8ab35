"""Detections to tracks and sightings."""
