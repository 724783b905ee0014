"""Turning what a person asks for into decisions. It needs no job, so a single run can be decided on too."""
