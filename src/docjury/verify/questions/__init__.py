"""What the one judge needs to rule on a question, which is a schema of one field."""
