"""What people decided: the log, the reading that it makes, and the records that the judge makes of that."""
