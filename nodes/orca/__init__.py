"""ORCA: thinker, routed specialists, stress test, debate and sanity check."""
