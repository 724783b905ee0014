"""What a user has processed before, and their own lists: what a record is held against besides its pages."""
