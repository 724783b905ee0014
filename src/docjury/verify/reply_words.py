"""The words with which models dress an answer, by language. Commas part the entries, and case does not count."""

import re
from collections.abc import Mapping

Table = Mapping[str, str]

# Chinese and Japanese put no spaces between words, so only other letters mark a word's edge.
LETTER = r"[^\W_\u3040-\u9fff]"
_EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"


def any_of(*tables: Table) -> str:
    """The pattern of a whole entry of these tables, in any language. The longest is tried first."""
    entries = {entry for table in tables for words in table.values() for entry in words.split(", ")}
    longest_first = sorted(entries, key=lambda entry: (-len(entry), entry))
    return rf"(?:{_EDGE}(?i:{'|'.join(map(re.escape, longest_first))}){_EDGE})"


MARKERS: Table = {
    "en": "answer",
    "de": "antwort",
    "fr": "réponse, réponse finale",
    "es": "respuesta, respuesta final",
    "it": "risposta, risposta finale",
    "pt": "resposta, resposta final",
    "nl": "antwoord",
    "ru": "ответ",
    "zh": "答案, 回答, 答",
    "ja": "答え",
}
BEFORE_MARKER: Table = {
    "en": "final, short, my, correct",
    "de": "endgültige, finale, kurze",
    "zh": "最终, 最終",
}
MARKER_CLAUSES: Table = {
    "en": "the answer is, the final answer is, the correct answer is, my answer is, my final answer is",
    "de": "die antwort ist, die antwort lautet",
    "fr": "la réponse est",
    "es": "la respuesta es",
    "zh": "答案是, 答案为",
}
LINKING_VERBS: Table = {
    "en": "is, it's, are, was, were, would be, will be, equals, comes to, amounts to, reads",
    "de": "ist, sind, war, beträgt, betragen, lautet",
    "fr": "est, sont, était, est de, s'élève à",
    "es": "es, son, fue, es de, asciende a",
    "zh": "是, 为, 為",
}
"""What joins a subject to its value."""
SMALL_WORDS: Table = {
    "en": "the, a, an, this, that, these, it, its, there, of, on, in, at, to, for, from, by, as, with, "
    "and, be, been, has, have, had, do, does, did, so, i, we, you, can",
    "de": "der, die, das, den, dem, des, ein, eine, auf, im, von, vom, am, für",
    "fr": "le, la, les, l', un, une, de, du, des, sur, dans, ce, cette",
    "es": "el, la, los, las, un, una, de, del, en, este, esta",
}
"""Articles, prepositions, pronouns and auxiliaries."""
DOCUMENTS: Table = {
    "en": "document, documents, page, pages, image, images, text, invoice, receipt, form, table, chart, "
    "report, statement, letter, file, scan, contract, context",
    "de": "dokument, seite, rechnung, bild, formular",
    "fr": "document, page, facture, image, formulaire",
    "es": "documento, página, factura, imagen, formulario",
    "zh": "文档, 文件, 图片, 图中, 页面, 发票",
}
"""What a model calls the document."""
PLACES: Table = {
    "en": "header, heading, footer, top, bottom, row, column, line, section, corner, field, label, "
    "letterhead, logo, left, right",
}
"""The parts of a page."""
FILLERS: Table = {
    "en": "provided, given, shown, shows, listed, lists, stated, states, printed, mentioned, indicated, "
    "specified, clearly, based, according, looking, see, therefore, thus, hence, name, named, "
    "called, value, field, amount, answer, here, above, below, found, located",
}
"""Other words that say nothing about the value."""
GREETINGS: Table = {"en": "sure, certainly, of course, okay"}
OPENERS: Table = {
    "en": "this, that, these, it, the, there, i, we, you, note, please, let me, see, source, "
    "explanation, reasoning, reason, evidence, confidence, however, hope",
    "de": "dies, das, der, die, er, sie, es, hinweis",
    "fr": "ce, cela, il, elle, le, la, remarque",
    "es": "esto, este, esta, el, la, nota",
}
"""What a sentence about the answer starts with."""
REMARKS: Table = {
    "en": "as shown, as stated, as listed, as printed, as seen, as indicated, as written, as given, as "
    "noted, as mentioned, as it appears, see page, see the",
    "de": "siehe, laut, wie angegeben",
    "fr": "voir page, selon, comme indiqué",
    "es": "según, como se indica, como se muestra",
}
"""What a remark on where the answer stands starts with."""
SOURCES: Table = {
    "en": "as per, according to, based on, shown, listed, printed, stated, found, located, taken from, "
    "from the, from page, on page, in the, on the, at the, under the, which",
}
"""These start such a remark only if it names the document or a part of it."""
ASIDES: Table = {
    "en": "which, including, includes, inclusive of, incl., because, since the, i.e., calculated, "
    "rounded, based on",
    "de": "inklusive, inkl., einschließlich",
    "fr": "y compris",
    "es": "incluido, incluyendo",
}
"""What any other remark on a figure starts with."""
ROUGHLY: Table = {
    "en": "approximately, approx., about, roughly, around, exactly",
    "de": "ungefähr, etwa, ca., rund",
    "fr": "environ",
    "es": "aproximadamente",
}
"""These may be dropped before a figure."""
BOUNDS: Table = {
    "en": "not, no, never, isn't, wasn't, aren't, doesn't, cannot, if, unless, than, least, most, up to, "
    "under, over, within, between",
    "de": "nicht, kein, keine, mindestens, höchstens, bis zu",
    "fr": "pas, au moins, jusqu'à",
    "es": "al menos, hasta",
    "zh": "不, 没, 至少, 最多",
}
"""These deny or limit what follows them, so a figure is never parted from them."""
QUALIFIERS: Table = {
    "en": "or, plus, minus, negative, credit, cr, dr, loss, deficit, overdrawn, decrease, decreased, decline, "
    "declined, reduced, reduction, shrank, fell, fall, drop, dropped, down, lower, less, fewer, per, each",
    "de": "oder, verlust, gutschrift, rückgang",
    "fr": "ou, perte, baisse",
    "es": "pérdida, disminución",
    "zh": "或, 亏损, 减少, 下降",
}
"""These change what a figure means, wherever they stand beside it."""
RANGES: Table = {"en": "to, and", "de": "und", "fr": "et", "es": "y"}
"""The small words that may join two values into one answer."""
ABBREVIATIONS: Table = {"en": "inc, corp, co, bros, jr, sr"}
"""Their full stop is part of a name."""
OPERATORS: Mapping[str, Table] = {
    "+": {"en": "plus"},
    "-": {"en": "minus"},
    "×": {"en": "times, multiplied by"},
    "/": {"en": "divided by"},
    "=": {"en": "equals, gives"},
}
SCALES: Table = {
    "en": "thousand, thousands, lakh, million, millions, mn, crore, billion, billions, bn, trillion",
    "de": "tsd, mio, millionen, mrd, milliarden",
    "fr": "milliers, milliards",
    "es": "millones",
    "zh": "千, 万, 萬, 百万, 亿, 億",
}
"""The scales that a model writes after a figure."""
BUT: Table = {
    "en": "but, however, although, though",
    "de": "aber, jedoch",
    "fr": "mais, cependant",
    "es": "pero, sin embargo",
    "zh": "但",
}
BECAUSE: Table = {
    "en": "because, since, due to, owing to",
    "de": "weil, denn, wegen",
    "fr": "parce que, car, en raison",
    "es": "porque, debido a",
    "zh": "因为",
}
AND: Table = {"en": "and", "de": "und", "fr": "et", "es": "y"}
