"""How often gold answers are located on their page, and how often other documents' answers are.

Run: python benchmarks/evidence.py DATA/sroie DATA/funsd --store DIR --sheet boxes.png
"""

import argparse
import json
import random
import re
import tempfile
from pathlib import Path
from types import SimpleNamespace

from PIL import Image, ImageDraw

from docjury.documents.store import PageStore
from docjury.documents.types import PageSize
from docjury.search.excerpt import excerpt
from docjury.verify.questions.assessing import assess
from docjury.verify.questions.case import Case


def locate(answer, question, texts):
    ruling = assess(answer, Case(question, texts))
    cited = ruling.cited if ruling and ruling.support == "text" else []
    is_near = ruling and any(one.kind == "misread" for one in ruling.objections)
    return SimpleNamespace(
        match="exact" if cited else "near" if is_near else "none",
        evidence=[item.model_dump() for one in cited for item in one.evidence],
        printed=" ".join(one.place.text for one in cited),
    )


def mistyped(answer, chance):
    at = chance.choice([found.start() for found in re.finditer(r"\d", answer)])
    return answer[:at] + chance.choice([d for d in "123456789" if d != answer[at]]) + answer[at + 1 :]


def measure(folder, store, verbose):
    chance = random.Random(0)
    rows = [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]
    located, others, slips, kept = [], [], [], []
    for row in rows:
        sha = store.add(folder / row["document"])["sha256"]
        text, question = store.text(sha, 1), row["question"]
        results = [(locate(answer, question, [text]), answer) for answer in row["answers"]]
        found, answer = max(results, key=lambda result: result[0].match == "exact")
        if found.match == "exact":
            located.append((sha, question, answer, found.evidence))
            part = excerpt(text, question, 600)
            kept.append(all(word in part for word in re.findall(r"\w+", found.printed)))
            if re.search(r"\d", answer):
                slips.append(locate(mistyped(answer, chance), question, [text]).match)
        elif verbose:
            print(f"  missed {row['id']}: {answer!r}, {found.match} {found.printed!r}")
        own = {a for other in rows if other["document"] == row["document"] for a in other["answers"]}
        foreign = sorted({other["answers"][0] for other in rows} - own)
        for answer in chance.sample(foreign, min(10, len(foreign))):
            found = locate(answer, question, [text])
            others.append(found.match == "exact")
            if others[-1] and verbose:
                print(f"  foreign {answer!r} on {row['document']}: {found.evidence[0]['quote'][:80]!r}")
    print(
        f"{folder.name}: located {len(located)}/{len(rows)} ({len(located) / len(rows):.1%}); "
        f"other documents' answers {sum(others)}/{len(others)}; "
        f"with one digit changed {slips.count('exact')}/{len(slips)} ({slips.count('near')} near); "
        f"in a 600-character excerpt {sum(kept)}/{len(kept)}"
    )
    return located


def draw(located, store, path):
    sheet = Image.new("RGB", (2000, 1500), "white")
    for at, (sha, question, answer, evidence) in enumerate(
        random.Random(0).sample(located, min(20, len(located)))
    ):
        page = store.picture(sha, 1, PageSize(pixels=900_000))
        for one in evidence:
            box = [edge * side for edge, side in zip(one["box"], page.size * 2, strict=True)]
            ImageDraw.Draw(page).rectangle(box, outline="red", width=2)
        left, top = max(0, box[2] - 440), max(0, box[3] - 150)
        x, y = at % 4 * 500, at // 4 * 300
        sheet.paste(page.crop((left, top, min(page.width, left + 490), top + 240)), (x, y + 50))
        ImageDraw.Draw(sheet).text((x, y + 8), f"{question[:70]}\n{answer[:60]}", "blue", font_size=14)
    sheet.save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="folders with questions.jsonl about single pages")
    parser.add_argument("--store", type=Path, help="keep OCR here between runs")
    parser.add_argument("--sheet", type=Path, help="draw twenty of the boxes into this image")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        store = PageStore(arguments.store or Path(scratch))
        located = [one for folder in arguments.sets for one in measure(folder, store, arguments.verbose)]
        if arguments.sheet:
            draw(located, store, arguments.sheet)


if __name__ == "__main__":
    main()
