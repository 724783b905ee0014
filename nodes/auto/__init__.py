"""`auto`: read once, check the answer in code, and spend more only while it is in doubt."""
