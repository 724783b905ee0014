"""The LaTeX in a reply as plain text. Dollar amounts and Windows paths are no LaTeX, and stay."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_MATH = (
    r"\\begin\{\w+\*?\}(.{1,2000}?)\\end\{\w+\*?\}",
    r"\\\((.{1,2000}?)\\\)",
    r"\\\[(.{1,2000}?)\\\]",
    r"(?<![\w\\$])\$\$((?:\\\$|[^$]){1,2000})\$\$",
    # A closing dollar sign follows no space and comes before no figure, unlike the second in `$5 to $7`.
    r"(?<![\w\\$])\$(?!\s)((?:\\\$|[^$\n]){1,2000})(?<![\s\\])\$(?! ?[\d(.]?\d)",
    r"(?<![\w\\$])\$ ((?=[^$\n]*\\)(?:\\\$|[^$\n]){1,2000}) \$(?! ?\d)",
)
_COMMANDS = (
    r"\\(?:left|right)[()\[\]]",
    rf"\\[a-z]+(?:{_GROUP}){{1,2}}",
    r"(?<![A-Za-z]{2})(?<![:\\])\\[a-z]{3,}\b",
    r"\\[$%&#_*,;!]|\{,\}",
)
_LATEX = re.compile("|".join([*_MATH, f"({'|'.join(_COMMANDS)})"]), re.S)


@cache
def _converter() -> Callable[[str], str]:
    from pylatexenc import latex2text, latexwalker, macrospec

    def arguments(node: Any, converter: Any) -> list[str]:
        given = node.nodeargd.argnlist if node.nodeargd else ()
        return [converter.nodelist_to_text([one]).strip() for one in given]

    def fraction(node: Any, l2tobj: Any) -> str:
        parts = arguments(node, l2tobj)
        return "/".join(one if re.fullmatch(r"[$\w.,]+", one) else f"({one})" for one in parts)

    def box(node: Any, l2tobj: Any) -> str:
        """It marks the answer, so it is kept."""
        return f"\\boxed{{{''.join(arguments(node, l2tobj))}}}"

    fractions, boxes, styles = (
        ("frac", "dfrac", "tfrac"),
        ("boxed", "fbox"),
        ("mbox", "texttt", "mathbf", "mathit"),
    )
    texts = {
        **dict.fromkeys(fractions, fraction),
        **dict.fromkeys(boxes, box),
        **dict.fromkeys(styles, "%s"),
        **{"cdot": "×", "euro": "€", "*": "*", ",": " ", "quad": " ", "qquad": " "},
    }
    parsed, written = latexwalker.get_default_latex_context_db(), latex2text.get_default_latex_context_db()
    shapes = dict.fromkeys(fractions, "{{") | dict.fromkeys((*boxes, *styles), "{")
    parsed.add_context_category(
        "replies", [macrospec.MacroSpec(*one) for one in shapes.items()], prepend=True
    )
    written.add_context_category(
        "replies", [latex2text.MacroTextSpec(*one) for one in texts.items()], prepend=True
    )
    converter = latex2text.LatexNodes2Text(written, strict_latex_spaces=False)
    return lambda latex: str(converter.latex_to_text(latex, latex_context=parsed))


def _as_text(found: re.Match[str]) -> str:
    latex = next(filter(None, found.groups())).strip()
    if not re.search(r"[\\{]", latex):
        return latex
    if found[1]:  # An environment aligns its lines with `&`.
        latex = re.sub(r"(?<!\\)&", "", latex)
    latex = re.sub(r"(?<!\\)([%$&])", r"\\\1", latex)  # Models leave these unescaped.
    try:
        text = _converter()(re.sub(r"(\\[a-z]+) ", r"\1{} ", latex))
    except (RecursionError, TypeError, ValueError, AttributeError, IndexError):  # It is no valid LaTeX.
        return found[0]
    return re.sub(" +", " ", text) or found[0]


def without_latex(text: str) -> str:
    without_thin_spaces = re.sub(r"(?<=\d)\\,(?=\d{3})", "", text)  # They set off thousands.
    return _LATEX.sub(_as_text, without_thin_spaces)
