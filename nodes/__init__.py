"""The agents, their states and their routing functions."""
