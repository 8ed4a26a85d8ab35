"""The EARS language, the state machine that it drives, and the checker of a rule file."""
