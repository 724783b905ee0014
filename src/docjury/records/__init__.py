"""What a reader claims of a document, and the record that comes of it."""
