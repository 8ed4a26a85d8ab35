"""Learning from a team's own flights: which frames to label, and a bundle for their site."""
