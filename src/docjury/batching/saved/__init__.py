"""Tables that someone has saved again: telling their additions from edits, and keeping those additions."""
