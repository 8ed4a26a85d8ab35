"""Messages, bags, video, photos, telemetry dialects and journals."""
