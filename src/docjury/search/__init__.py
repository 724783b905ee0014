"""Finding the pages and the documents that a question is about."""
