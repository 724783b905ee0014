import pytest

from docjury.records.batch_row import BatchRow
from tests.run_store.conftest import stopped  # noqa: F401

HOSTILE = "<img src=x onerror=\"document.title='owned'\"></p><script>document.title='owned'</script>"


def row(result, **changes):
    """A batch's row for a result."""
    cited = result.evidence[0]
    return {
        **result.model_dump(include={"question", "answer", "status", "reason", "confidence", "run_id"}),
        **{"file": result.document.name, "name": "total", "value": None, "error": None},
        **{
            "page": cited.page,
            "box": list(cited.box),
            "quote": cited.quote,
            "sha256": result.document.sha256,
        },
        **changes,
    }


@pytest.fixture
def rows(ask):
    result = ask("direct")
    nothing = dict.fromkeys(("answer", "page", "box", "quote", "confidence"))
    given = [
        row(result, file="sure.pdf", confidence=0.95, value=1245.5),
        row(result, file="likely.pdf", confidence=0.6, answer=HOSTILE, quote=HOSTILE),
        row(result, file="broken.pdf", status="failed", error=HOSTILE, run_id=None, sha256=None, **nothing),
        row(result, file="absent\udcff.pdf", status="not_found", **nothing),
        row(result, file="deleted.pdf", status="needs_review", confidence=0.4, sha256="0" * 64),
        row(
            result,
            file="doubtful.pdf",
            status="needs_review",
            confidence=0.1,
            reason="It may be a misreading.",
        ),
    ]
    return [BatchRow.model_construct(**one) for one in given]
