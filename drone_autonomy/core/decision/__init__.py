"""Executes the rules: observations and answers in; modes, alerts and flight commands out."""
