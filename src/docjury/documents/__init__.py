"""Files to upright pages and their visible words, and the page store."""
