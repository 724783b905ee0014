"""What a web page's own styles make of an element, on a desktop's screen."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import cssselect2
import tinycss2
from tinycss2.color4 import parse_color

from docjury.documents.laid_out import colours
from docjury.documents.laid_out.blocks import Align
from docjury.documents.laid_out.colours import Colour

_SCREEN = 900
"""In points."""
_POINTS = {
    "": 0.75,
    "px": 0.75,
    "pt": 1,
    "pc": 12,
    "in": 72,
    "cm": 28.35,
    "mm": 2.835,
    "rem": 12,
    "vw": 9,
    "vh": 7,
}
_ATTRIBUTES = {"bgcolor": "background-color", "background": "background-image", "align": "text-align"}
_BOLD = ("b", "strong", "th", "h1", "h2", "h3", "h4", "h5", "h6")
_ALIGNS: dict[str, Align] = {
    "left": "left",
    "start": "left",
    "center": "center",
    "right": "right",
    "end": "right",
}
Declared = dict[str, str]


@dataclass(frozen=True)
class Look:
    """What an element passes on to those in it."""

    ink: Colour | None = colours.BLACK
    ground: Colour | None = colours.WHITE
    ink_opacity: float = 1
    opacity: float = 1
    size: float = 12
    is_invisible: bool = False
    is_gone: bool = False
    is_struck: bool = False
    is_bold: bool = False
    is_typed: bool = False
    is_raised: bool = False
    align: Align = "left"
    variables: Declared = field(default_factory=dict)

    @property
    def why_unseen(self) -> str | None:
        opacity = self.opacity * self.ink_opacity
        ink = self.ink and self.ground and colours.mixed(self.ink, self.ground, opacity)
        is_faint = opacity < 0.1 or not colours.is_seen(ink, self.ground, self.size)
        return (
            colours.HIDDEN
            if self.is_gone or self.is_invisible or is_faint
            else (self.is_struck and colours.STRUCK) or None
        )


def points(text: str | None, em: float = 12) -> float | None:
    if not (length := re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+))([a-z%]*)", text or "")):
        return None
    unit = (_POINTS | {"em": em, "%": em / 100}).get(length[2])
    return None if unit is None else float(length[1]) * unit


def _colour(text: str) -> tuple[Colour | None, float] | None:
    colour = parse_color(f"#{text}" if re.fullmatch("[0-9a-f]{6}", text) else text)
    if colour is None or isinstance(colour, str):
        return None
    with suppress(NotImplementedError):
        red, green, blue = (255 * (one or 0) for one in colour.to("srgb").coordinates)
        return (red, green, blue), colour.alpha
    return None, colour.alpha


def _is_for_the_screen(queries: str) -> bool:
    def holds(query: str) -> bool:
        widths = re.findall(r"\(\s*(min|max)-(?:device-)?width\s*:\s*([^\s)]+)", query)
        fits = all(((points(width) or 0) <= _SCREEN) == (end == "min") for end, width in widths)
        is_met = fits and len(widths) == query.count("(") and not re.search("print|speech", query)
        return is_met != query.strip().startswith("not ")

    return any(map(holds, queries.lower().split(",")))


def _declarations(content: Any) -> list[tuple[bool, str, str]]:
    found = (one for one in tinycss2.parse_blocks_contents(content, True, True) if one.type == "declaration")
    return [(one.important, one.lower_name, tinycss2.serialize(one.value).strip().lower()) for one in found]


def _is_gone(own: Declared) -> bool:
    def length(name: str, em: float = 12) -> float:
        return 99 if (value := points(own.get(name), em)) is None else value

    is_cut = re.search("hidden|clip", " ".join(own.get(f"overflow{side}", "") for side in ("", "-x", "-y")))
    is_flat = min(length(name, _SCREEN) for name in ("height", "max-height", "width", "max-width")) < 2
    offsets = ("left", "top", "right") if own.get("position") in ("absolute", "fixed", "relative") else ()
    return bool(
        own.get("display") == "none"
        or own.get("content-visibility") == "hidden"
        or (is_cut and is_flat)
        or min(length(name) for name in (*offsets, "text-indent", "margin-left", "margin-top")) < -700
        or re.match(r"rect\(([01](px)?[ ,]*){4}\)", own.get("clip", ""))
        or re.match(r"inset\((50|100)%\)|circle\(0\w*\)", own.get("clip-path", ""))
        or re.search(r"scale[xy]?\(0[,)]|translate[xy]?\(-\d{4}", own.get("transform", ""))
    )


def _ground(own: Declared, under: Colour | None) -> Colour | None:
    if own.get("background-image", "none") != "none" or re.search(
        r"url\(|gradient\(", own.get("background", "")
    ):
        return None
    parts = re.findall(r"[\w-]+\([^)]*\)|\S+", own.get("background-color") or own.get("background", ""))
    colour, opacity = next(filter(None, map(_colour, parts)), (under, 0))
    if opacity in (0, 1):
        return colour if opacity else under
    return colour and under and colours.mixed(colour, under, opacity)


class Styles:
    def __init__(self, root: cssselect2.ElementWrapper, left_out: set[str]) -> None:
        self._matcher, self._left_out = cssselect2.Matcher(), left_out
        for element in root.etree_element.iter():
            if element.tag == "style" and _is_for_the_screen(element.get("media", "")):
                self._add(tinycss2.parse_stylesheet(element.text or "", True, True))
            elif element.tag == "link" and "stylesheet" in element.get("rel", "").lower():
                left_out.add("style sheets that it links to, which may hide text")

    def _add(self, rules: Iterable[Any]) -> None:
        for rule in rules:
            if rule.type == "qualified-rule":
                declarations = _declarations(rule.content)
                with suppress(cssselect2.SelectorError):
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        if not selector.pseudo_element:
                            self._matcher.add_selector(selector, declarations)
            elif rule.type == "at-rule" and rule.lower_at_keyword == "import":
                self._left_out.add("style sheets that it links to, which may hide text")
            elif rule.type == "at-rule" and rule.content:
                is_met = rule.lower_at_keyword == "media" and _is_for_the_screen(
                    tinycss2.serialize(rule.prelude)
                )
                if is_met or rule.lower_at_keyword in ("layer", "supports"):
                    self._add(tinycss2.parse_rule_list(rule.content, True, True))

    def _in_order(self, node: cssselect2.ElementWrapper) -> Iterator[tuple[bool, str, str]]:
        given = node.etree_element.attrib
        names = _ATTRIBUTES | {"font": {"color": "color"}, "body": {"text": "color"}}.get(node.local_name, {})
        for attribute, name in names.items():
            if attribute in given and not (attribute == "align" and node.local_name == "table"):
                yield False, name, given[attribute].strip().lower()
        if "hidden" in given or (node.local_name == "dialog" and "open" not in given):
            yield False, "display", "none"
        for *_, declarations in self._matcher.match(node):
            yield from declarations
        yield from _declarations(given["style"]) if "style" in given else ()

    def of(self, node: cssselect2.ElementWrapper, outer: Look) -> tuple[Look, Declared]:
        """Also what is declared for the element itself."""
        own = {name: value for _, name, value in sorted(self._in_order(node), key=lambda one: one[0])}
        variables = outer.variables | {name: value for name, value in own.items() if name.startswith("--")}
        for name in [name for name, value in own.items() if "var(" in value]:
            own[name] = re.sub(
                r"var\((--[\w-]+)\s*,?\s*([^)]*)\)",
                lambda use: variables.get(use[1], use[2])[:200],
                own[name],
            )
        outer = replace(outer, variables=variables)
        return _lettered(_painted(outer, node, own), node.local_name, own), own


def _painted(outer: Look, node: cssselect2.ElementWrapper, own: Declared) -> Look:
    """With the element's colours, and whether it is drawn at all."""
    ink = own.get("-webkit-text-fill-color") or own.get("color", "")
    is_a_link = node.local_name == "a" and "href" in node.etree_element.attrib
    otherwise: Colour | None = (0, 0, 238) if is_a_link else outer.ink
    colour, ink_opacity = (ink and _colour(ink)) or (otherwise, outer.ink_opacity)
    opacity = points(own.get("opacity"), 0.75)
    return replace(
        outer,
        ink=colour,
        ink_opacity=ink_opacity,
        ground=_ground(own, outer.ground),
        opacity=outer.opacity * (1 if opacity is None else min(1, opacity / 0.75)),
        is_invisible=own["visibility"] in ("hidden", "collapse")
        if "visibility" in own
        else outer.is_invisible,
        is_gone=outer.is_gone or _is_gone(own),
    )


def _lettered(outer: Look, tag: str, own: Declared) -> Look:
    """With the way that the element's text is set."""
    weight = own.get("font-weight", "")
    in_font = re.search(r"(?:^|\s)(0|[\d.]+(?:px|pt|r?em|%))(?=[\s/])", own.get("font", ""))
    size = points(own.get("font-size") or (in_font[1] if in_font else None), outer.size)
    decoration = own.get("text-decoration", "") + own.get("text-decoration-line", "")
    return replace(
        outer,
        size=(12 if "font-size" in own else outer.size) if size is None else size,
        is_struck=outer.is_struck or tag in ("s", "del", "strike") or "line-through" in decoration,
        is_bold=bool(re.match("bold|[6-9]00", weight)) if weight else outer.is_bold or tag in _BOLD,
        is_typed=outer.is_typed or tag == "pre" or own.get("white-space") in ("pre", "pre-wrap", "pre-line"),
        is_raised=outer.is_raised or tag == "sup" or own.get("vertical-align") == "super",
        align=_ALIGNS.get(own.get("text-align", ""), "left" if tag == "table" else outer.align),
    )
