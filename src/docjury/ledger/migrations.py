"""What the ledger must allow for in the records of 0.2.0."""

from docjury.records.record import Record


def keeps_its_old_verdict(record: Record) -> bool:
    """0.2.0 stored no readings, and knew no duplicate by date and total. Its output may be signed off as it is."""
    return not record.readings
