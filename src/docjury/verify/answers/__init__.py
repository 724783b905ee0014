"""The verdict on an answer to a question."""
