"""The benchmarks' own JSON files, as rows of our format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docjury.evaluation.published import listed


def _challenge(file: Path, entry: dict[str, Any]) -> dict[str, object]:
    infographic = "image_local_name" in entry
    name = "infographicvqa" if infographic else "docvqa"
    return {
        "id": f"{name}-{entry['questionId']}",
        "set": name,
        "submission_id": entry["questionId"],
        "document": f"images/{entry['image_local_name']}" if infographic else entry["image"],
        "question": entry["question"],
        "answers": entry.get("answers", []),
    }


def _chartqa(file: Path, entry: dict[str, Any]) -> dict[str, object]:
    return {
        "set": f"chartqa-{file.stem}",
        "document": f"png/{entry['imgname']}",
        "question": entry["query"],
        "answers": [entry["label"]],
        "metric": "chartqa",
    }


def _mmlongbench(file: Path, entry: dict[str, Any]) -> dict[str, object]:
    return {
        "set": "mmlongbench",
        "document": f"documents/{entry['doc_id']}",
        "question": entry["question"],
        "answers": [entry["answer"]],
        "metric": "mmlongbench",
        "answer_format": entry["answer_format"],
        "evidence_pages": listed(entry.get("evidence_pages", [])),
        "evidence_sources": listed(entry.get("evidence_sources", [])),
        "unanswerable": entry["answer"] == "Not answerable",
    }


def _tabmwp(file: Path, entry: dict[str, Any]) -> dict[str, object]:
    """The question is put as the benchmark's own prompts put it."""
    unit, choices = entry.get("unit") or "", entry.get("choices") or []
    options = " ".join(f"({letter}) {choice}" for letter, choice in zip("ABCDEFGH", choices, strict=False))
    return {
        "id": f"tabmwp-{entry['pid']}",
        "set": "tabmwp",
        "document": f"tables/{entry['pid']}.png",
        "question": entry["question"]
        + f" (Unit: {unit})" * bool(unit)
        + f"\nOptions: {options}" * bool(choices),
        "answers": [entry["answer"]],
        "metric": "tabmwp",
        "choices": choices,
        "unit": unit,
    }


_READERS = {"questionId": _challenge, "imgname": _chartqa, "doc_id": _mmlongbench, "pid": _tabmwp}


def official_rows(file: Path, content: Any) -> Iterator[dict[str, object]]:
    entries = content.get("data", [content]) if isinstance(content, dict) else content
    if isinstance(content, dict) and content and all(isinstance(entry, dict) for entry in content.values()):
        entries = [{"pid": pid, **entry} for pid, entry in content.items()]
    for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1):
        if not isinstance(entry, dict):
            raise ValueError(f"entry {number} is not an object")
        reader = next((reader for key, reader in _READERS.items() if key in entry), None)
        try:
            row = reader(file, entry) if reader else entry
        except KeyError as error:
            raise ValueError(f"entry {number} lacks the field {error}") from None
        yield {"id": f"{row.get('set', file.stem)}-{number}", **row}
