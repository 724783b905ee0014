"""What a Word document's styles and lists make of a paragraph."""

from collections import defaultdict
from collections.abc import Sequence
from xml.etree.ElementTree import Element

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def setting(properties: Sequence[Element], tag: str, attribute: str = "val") -> str | None:
    """From the first of `properties` that has it. Empty if it is there without a value."""
    return next((one.get(attribute, "") for each in properties for one in each.iterfind(tag)), None)


def is_on(properties: Sequence[Element], tag: str) -> bool:
    return setting(properties, tag) not in (None, "0", "false", "off")


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {one.get("styleId"): one for one in root.iterfind("style")}
        self._defaults = root.findall("docDefaults/rPrDefault/rPr")
        plain = root.iterfind("style[@type='paragraph'][@default='1']")
        self.plain = next((one.get("styleId") for one in plain), None)

    def chain(self, name: str | None) -> list[Element]:
        """A style, and those that it is based on."""
        chain: list[Element] = []
        while name and (style := self._styles.get(name)) is not None and style not in chain:
            chain.append(style)
            name = setting([style], "basedOn")
        return chain

    def of_run(self, run: Element, around: Sequence[Element]) -> list[Element]:
        own = run.findall("rPr")
        styles = [*self.chain(setting(own, "rStyle")), *around]
        return [*own, *(one for style in styles for one in style.iterfind("rPr")), *self._defaults]


def _spelt(number: int, form: str | None) -> str:
    if form in ("lowerLetter", "upperLetter") and 0 < number < 260:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif form in ("lowerRoman", "upperRoman") and 0 < number < 4000:
        text = ""
        for letters, worth in _ROMAN.items():
            count, number = divmod(number, worth)
            text += letters * count
    else:
        return "" if form == "none" else f"{number:02}" if form == "decimalZero" else str(number)
    return text.upper() if form.startswith("upper") else text


class Numbering:
    """The file does not hold the numbers of a contract's clauses. They are counted as it is read."""

    def __init__(self, root: Element) -> None:
        self._lists = {one.get("numId"): one for one in root.iterfind("num")}
        self._forms = {one.get("abstractNumId"): one for one in root.iterfind("abstractNum")}
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str | None, int]] = set()

    def next(self, properties: Sequence[Element]) -> str:
        """Empty for a paragraph that is in no list."""
        name, level = setting(properties, "numPr/numId"), min(int(setting(properties, "numPr/ilvl") or 0), 8)
        if not name or (own := self._lists.get(name)) is None:
            return ""
        form = setting([own], "abstractNumId")
        shared, counts = self._forms.get(form, own), self._counts[form]

        def about(at: int, tag: str) -> str | None:
            path = f"lvl[@ilvl='{at}']"
            return setting([*own.findall(f"lvlOverride/{path}"), *shared.findall(path)], tag)

        restart = setting([own], f"lvlOverride[@ilvl='{level}']/startOverride")
        if restart and (name, level) not in self._begun:
            counts[level] = int(restart) - 1
        self._begun.add((name, level))
        counts[level] = counts[level] + 1 if level in counts else int(about(level, "start") or 1)
        for deeper in [at for at in counts if at > level]:
            del counts[deeper]
        if about(level, "numFmt") == "bullet":
            return "•"
        text = about(level, "lvlText") or ""
        for at in range(level + 1):
            text = text.replace(f"%{at + 1}", _spelt(counts.get(at, 1), about(at, "numFmt")))
        return text
