"""Taking Markdown, LaTeX, JSON, tags and control tokens off a reply. Marks that a document may print stay."""

import json
import re
import unicodedata
from typing import Any

from docjury.runtime.answers.latex import without_latex
from docjury.verify import reply_words as words
from docjury.verify.abstention import NOT_FOUND
from docjury.verify.reply_words import any_of

_CONTROL = re.compile(
    r"<[|｜][^<>\n]{1,40}[|｜]>|<(?:end_of_\w+|eos|/s)>|[\u200b\ufeff]|~~\S[^~\n]{0,200}~~ ?"
)
_RULE = re.compile(r"(?<=\n)(?:-{3,}|\*{3}|_{3,}) *(?=\n)")
_FULL_WIDTH_FIGURE = re.compile(r"[＄－]?[０-９](?:[，．]?[０-９])*％?|[＄＝＋]|(?<= )－(?= )")
_FENCE = re.compile(r"^[ \t]*```[a-z]*[ \t]*$\n?", re.M)
_ANSWER_TAG = re.compile(r"<(?:final|(?:final_)?answer)>", re.I)
_CLOSING_TAG = re.compile(r"</(?:final|(?:final_)?answer|p|reasoning)>", re.I)
_BOLD_TAG = re.compile(r"</?(?:b|strong)>", re.I)
_OTHER_TAG = re.compile(r"</?(?:i|em|u|p|code|reasoning)>", re.I)
_ANSWER_KEY = re.compile(rf"(?:{any_of(words.BEFORE_MARKER)} ?)?{any_of(words.MARKERS)}")

# Emphasis holds a letter or a digit and stands clear of others, unlike `***-**-1234` and `2*3*4`.
_BOLD = re.compile(
    r"(?<![A-Za-z\d*_])(\*\*\*?|__)(?=[^\s*_])(?=[^*\n]{0,20}[^\W_])((?:(?!\1).){1,500}?(?<=[^\s*_])\*?)\1"
    r"(?:(?<=:\*\*)|(?![A-Za-z\d*_]))"
)
_ITALIC = re.compile(
    r"(?<![\w*)/])([*_])(?=[^\s*_])(?=[^*_\n]{0,20}[^\W_])([^*_\n]{1,500})(?<=\S)\1(?![\w*(])"
)
_CODE = re.compile(r"(`{1,3})([^`\n]+)\1")
_HEADING = re.compile(r"^(?:#{2,6} +|# +(?=[^\W\d])|> +(?=[^\W\d]))", re.M)

_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}")


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, list) and value:
        return "".join(f"\n- {_as_text(item)}" for item in value)
    if isinstance(value, dict):
        return _as_text(value["value"]) if "value" in value else ", ".join(map(_as_text, value.values()))
    return str(value or NOT_FOUND)


def _without_json(text: str) -> str:
    """A JSON object that holds an answer, or nothing but one value, as that answer under its marker."""
    if listed := re.fullmatch(r"\[\s*(\{[^{}]*\})\s*\]", text):
        text = listed[1]
    if text.startswith("{'") and '"' not in text:  # As Python prints a dictionary.
        text = text.replace("'", '"')
    start = re.search(r'(?:^|(?<=: ))\{\s*"', text, re.M)
    if not start:
        return text
    try:
        fields, end = json.JSONDecoder(parse_float=str, parse_int=str).raw_decode(text, start.start())
    except (ValueError, RecursionError):
        return text
    keys = [key for key in fields if _ANSWER_KEY.fullmatch(key.replace("_", " "))] or list(fields)
    if len(keys) != 1:
        return text
    answer = _as_text(fields.pop(keys[0]))
    if unit := " ".join(
        fields.pop(key) or "" for key in ("scale", "unit") if isinstance(fields.get(key), str)
    ):
        answer = answer if unit in answer else f"{answer} {unit}"
    rest = [_as_text(value) for value in fields.values() if value]
    return "\n".join([text[: start.start()], *rest, f"Answer: {answer}\n", text[end:]])


def _only_emphasis(text: str) -> str:
    """The text with no markup but Markdown's emphasis and LaTeX's boxes."""
    text = _RULE.sub("", _FENCE.sub("", _CONTROL.sub("", text.replace("\r\n", "\n"))))
    text = _FULL_WIDTH_FIGURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _without_json(text.strip())
    text = _CLOSING_TAG.sub("\n\n", _ANSWER_TAG.sub("\nAnswer: ", text))
    text = _OTHER_TAG.sub("", _BOLD_TAG.sub("**", re.sub(r"<br ?/?>", "\n", text)))
    return without_latex(text)


def _without_emphasis(text: str) -> str:
    text = _BOXED.sub(lambda found: found[1].strip(), text)
    for marked in (_CODE, _BOLD, _ITALIC):
        text = marked.sub(r"\2", text)
    return "\n".join(line.rstrip() for line in _HEADING.sub("", text).splitlines()).strip()


def plain(text: str) -> str:
    """A reply as plain text. An answer that was in JSON or in tags follows `Answer:`."""
    return _without_emphasis(_only_emphasis(text))


def boxed(text: str) -> str | None:
    """The last line with a LaTeX box, from its first box on, since a unit may follow the box."""
    line = next((line for line in reversed(_only_emphasis(text).splitlines()) if _BOXED.search(line)), None)
    if line is None:
        return None
    start = next(_BOXED.finditer(line)).start()
    sign = re.split(r"[\s:=≈：]", line[:start])[-1]
    return _without_emphasis(sign + line[start:])


def emphasised(text: str) -> list[str]:
    """The parts of a reply that are in bold or in a box."""
    text = _only_emphasis(text)
    parts = [found[2] for found in _BOLD.finditer(text)] + _BOXED.findall(text)
    return list(dict.fromkeys(map(_without_emphasis, parts)))
