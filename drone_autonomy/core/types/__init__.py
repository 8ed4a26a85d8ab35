"""Frozen values that pass between the stages. They import nothing else from the project."""
