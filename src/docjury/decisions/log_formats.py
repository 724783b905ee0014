"""The tables of the log of decisions. The statements that make them also migrate a log of any earlier format."""

FORMAT = 3
GUARDS = {
    f"no_{change}": f"BEFORE {change} ON decisions BEGIN SELECT raise(ABORT, 'append only'); END"
    for change in ("update", "delete")
}
TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS decisions (
    number INTEGER PRIMARY KEY AUTOINCREMENT, sha256 TEXT NOT NULL, subject TEXT NOT NULL,
    teaches INTEGER NOT NULL, decision TEXT NOT NULL  -- JSON, or a blob if it is sealed.
);
CREATE INDEX IF NOT EXISTS by_document ON decisions (sha256, subject);
CREATE INDEX IF NOT EXISTS lessons ON decisions (subject) WHERE teaches;
{"".join(f"CREATE TRIGGER IF NOT EXISTS {name} {guard};" for name, guard in GUARDS.items())}
-- Format 2 added the rest.
CREATE INDEX IF NOT EXISTS sealed ON decisions (sha256) WHERE typeof(decision) = 'blob';
-- The outputs that show a document's decisions. One is `gone` once its job was deleted.
CREATE TABLE IF NOT EXISTS users (sha256 TEXT, out TEXT, gone INTEGER DEFAULT 0, PRIMARY KEY (sha256, out));
INSERT OR IGNORE INTO users (sha256, out) SELECT sha256, json_extract(decision, '$.out') FROM decisions
WHERE sha256 != '' AND typeof(decision) = 'text';
CREATE TABLE IF NOT EXISTS rewrites (number INTEGER PRIMARY KEY);
-- Format 3: a file's records as the judge left them after its latest decision. They outlast its pages.
CREATE TABLE IF NOT EXISTS judged (
    sha256 TEXT, reading TEXT, version INTEGER, records TEXT, PRIMARY KEY (sha256, reading)
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
