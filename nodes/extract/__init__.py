"""`extract`: a model reads the record, and the page proves it."""
