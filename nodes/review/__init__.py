"""Pausing at a doubt, for a person to decide it."""
