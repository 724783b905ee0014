import json

KINDS = {
    "What does the chart show?": ["figure/diagram"],
    "Which row is last?": ["table/list"],
    "Who signed the form by hand?": ["handwritten", "form"],
    "What is the letter about?": ["free_text"],
}
ROUTES = [{"figure"}, {"table"}, {"ocr", "form"}, {"text"}]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def labelled(path, pages=6, **more):
    rows = [
        {"page": f"{path.stem}-{page}", "question": question, "question_types": types, **more}
        for page in range(pages)
        for question, types in KINDS.items()
    ]
    return write_lines(path, rows)
