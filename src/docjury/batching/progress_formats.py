"""The tables of a progress file, and the migrations that bring an earlier one up to them."""

FORMAT = 5
APPLICATION = 0x444A4254
_SCHEMA = f"""
BEGIN;
CREATE TABLE pairs (
    path BLOB, name TEXT,  -- The document, relative to this file, and the question.
    place INTEGER,         -- Its position in the output.
    file TEXT,             -- The document as the user spelt it.
    sha256 TEXT, asked TEXT,  -- The content and the question's key that the row was made from.
    run_id TEXT, setup TEXT,  -- A run that began and has no row yet, and a hash of what it began with.
    status TEXT, row TEXT,
    content TEXT,          -- The document's hash when a command last read it.
    wanted TEXT,           -- The question's key in the latest command, or null if that left the pair out.
    outdated TEXT,         -- Why the row no longer holds.
    error TEXT,            -- Why the last attempt to replace it failed.
    PRIMARY KEY (path, name)
);
CREATE INDEX in_order ON pairs (place);
CREATE TABLE written (name BLOB, sha256 TEXT);
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = 2;
COMMIT;
"""
_FROM_FORMAT_1 = """
BEGIN;
ALTER TABLE pairs ADD COLUMN content TEXT;
ALTER TABLE pairs ADD COLUMN wanted TEXT;
ALTER TABLE pairs ADD COLUMN outdated TEXT;
ALTER TABLE pairs ADD COLUMN error TEXT;
UPDATE pairs SET content = sha256;
PRAGMA user_version = 2;
COMMIT;
"""
_FROM_FORMAT_2 = """
BEGIN;
ALTER TABLE pairs ADD COLUMN weights TEXT;    -- The key of the weights that made the row.
ALTER TABLE pairs ADD COLUMN rereads INTEGER; -- How often it was replaced under the same question's key.
CREATE TABLE runs (run_id TEXT PRIMARY KEY);  -- Every run begun for this output, whether or not its row stayed.
INSERT INTO runs SELECT * FROM (SELECT run_id FROM pairs UNION SELECT json_extract(row, '$.run_id') FROM pairs)
WHERE run_id IS NOT NULL;
CREATE TABLE locked (sha256 TEXT PRIMARY KEY);  -- The documents that needed a password.
PRAGMA user_version = 3;
COMMIT;
"""
_FROM_FORMAT_3 = "PRAGMA user_version = 4;"
"""The note `schema` may now be a list. One schema is noted as before, since sign-offs hold a hash of the note."""
_FROM_FORMAT_4 = "DROP TABLE IF EXISTS marks; PRAGMA user_version = 5;"
"""Rows may now be packed, and `standing.py` has replaced the marks."""
_ADDITIONS = """
BEGIN;
CREATE TABLE IF NOT EXISTS about (name TEXT PRIMARY KEY, value TEXT);
-- The pairs whose standing must be worked out again. `standing.py` has the rest.
CREATE TABLE IF NOT EXISTS changed (pair INTEGER PRIMARY KEY);
CREATE TRIGGER IF NOT EXISTS on_insert AFTER INSERT ON pairs WHEN new.row IS NOT NULL
BEGIN REPLACE INTO changed VALUES (new.rowid); END;
CREATE TRIGGER IF NOT EXISTS on_update AFTER UPDATE ON pairs
WHEN new.row IS NOT old.row OR new.outdated IS NOT old.outdated OR new.content IS NOT old.content
BEGIN REPLACE INTO changed VALUES (new.rowid); END;
CREATE TRIGGER IF NOT EXISTS on_delete AFTER DELETE ON pairs BEGIN REPLACE INTO changed VALUES (old.rowid); END;
CREATE INDEX IF NOT EXISTS by_content ON pairs (sha256);
COMMIT;
"""


def upgrade_from(version: int) -> str:
    """The statements that give a file of that format today's. A new file has format 0."""
    steps = [_FROM_FORMAT_1 if version else _SCHEMA, _FROM_FORMAT_2, _FROM_FORMAT_3, _FROM_FORMAT_4]
    return f"{''.join(steps[max(version, 1) - 1 :])} {_ADDITIONS}"
