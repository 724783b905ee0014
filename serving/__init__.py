"""Profiles, the one model client, and starting and checking servers."""
