"""Stored runs: their checkpoints, and ways to inspect and steer them."""
