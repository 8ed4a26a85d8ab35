"""Images to detections, tracks and sightings."""
