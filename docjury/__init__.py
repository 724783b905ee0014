"""Ask questions of documents with local models, and audit every answer."""
