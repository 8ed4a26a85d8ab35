"""The safety case: hazards, the requirements that answer them, and the evidence for each."""
