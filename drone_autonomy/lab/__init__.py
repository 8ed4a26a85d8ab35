"""Training, evaluation, tuning and the safety case. Nothing here runs on the aircraft."""
