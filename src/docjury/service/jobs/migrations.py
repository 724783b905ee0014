"""Opening the jobs of earlier formats.

Format 2 notes which built-in schema a job has. Format 3 has a list of schemas, and notes the locked PDFs.
"""

from collections.abc import Mapping
from pathlib import Path

from pydantic import JsonValue

from docjury.batching.plan import digest_of

_BUILT_IN_OF_FORMAT_1 = (
    "dc0b9d697888300e58f9922e2922288c",
    "f0651e59819d30f83b2fc838e24039ff",
    "0f4436ea03e5ee45acfa3c5cd71ec2a5",
)


def task_of(stored: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """From what formats 1 and 2 have in place of a `task`."""
    given = stored["schema"]
    schema = stored.get("built_in") or given
    if isinstance(given, dict) and digest_of(given) in _BUILT_IN_OF_FORMAT_1:
        schema = given["name"]
    return {
        "schemas": [schema] if schema else [],
        "questions": stored["questions"],
        "locale": stored["locale"],
    }


def remove_stored_table(out: Path) -> None:
    """Formats 1 and 2 kept the table itself in the job's folder, where it would outlive a change to its rows."""
    out.unlink(missing_ok=True)
