"""A page's lines, cells, columns and labels. It knows nothing of schemas or questions."""
