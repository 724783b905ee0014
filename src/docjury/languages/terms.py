"""The words of a question that can find something on a page."""

import re
import string
import unicodedata
from functools import lru_cache
from itertools import pairwise
from os.path import commonprefix

from Stemmer import Stemmer

from docjury.languages.words import by_language

_ASKING = {language: frozenset(lists["asking"]) for language, lists in by_language("questions").items()}
_SPACED = bytes.maketrans((string.punctuation + string.whitespace).encode(), b" " * 38)
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")  # Scripts without spaces.
_QUOTED = re.compile(r"""["“]([^"”]+)["”]|(?<!\w)['‘](.+?)['’](?!\w)""")
_FOREIGN = re.compile(r"[^\x00-\x7f]+")


@lru_cache(4096)
def _plain(letters: str) -> str:
    letters = "".join(c for c in unicodedata.normalize("NFKD", letters) if not "\u0300" <= c <= "\u036f")
    letters = "".join(" " if unicodedata.category(c)[0] in "PSZC" else c for c in letters.casefold())
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", unicodedata.normalize("NFC", letters))


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation, with one space round each."""
    if not text.isascii():
        text = _FOREIGN.sub(lambda run: _plain(run[0]), text)
    return (b" %b " % b" ".join(text.encode().lower().translate(_SPACED).split())).decode()


@lru_cache(2**16)
def stem(word: str) -> str:
    """What a word's forms start with, to be looked for in folded text. A short word stays whole."""
    # Snowball's stems are not all beginnings of their words: `quantity` and `quantities` give `quantiti`.
    root = commonprefix([word, Stemmer("english").stemWord(word).removesuffix("i")])  # noqa: RUF071
    if len(root) < 4:
        root = word.removesuffix("s") if len(word) > 4 else word
    return f" {root}" if len(root) > 3 and word.isalpha() else f" {word} "


def with_whole_years(text: str) -> str:
    """`FY23` and `fiscal '23` as `FY2023`."""
    return re.sub(r"(?i)\b(?:fy|fiscal(?: year)?) ?['’]?([0-4]\d)\b(?![.,]\d)", r"FY20\1", text)


def years_in(text: str) -> list[str]:
    return re.findall(r"(?<![\d.,$#])(?:19|20)\d\d(?!\d|[.,]\d)", with_whole_years(text))


def quoted(question: str) -> list[str]:
    """What a question names in quotes. Even "To" is then a label to look for."""
    return [double or single for double, single in _QUOTED.findall(question)]


def small_words(text: str) -> frozenset[str]:
    """The words that only ask or join, in the text's own language. `die` is one in German, and not in English."""
    every = fold(text).split()
    counts = {language: len(listed.intersection(every)) for language, listed in _ASKING.items()}
    likeliest = max(counts, key=counts.__getitem__)
    return _ASKING[likeliest if counts[likeliest] > counts["en"] + 1 else "en"]


def words(question: str) -> list[str]:
    """A question's words, without those that only ask. One that is all such words keeps them."""
    every = fold(question).split()
    every += re.findall(
        r"(?<=[a-z])(?:19|20)\d\d\b", fold(with_whole_years(question))
    )  # FY2018 is also 2018.
    months = {"may"} if re.search(r"\w\W+May\b", question) else set()
    labels = {word for label in quoted(question) if len(named := fold(label).split()) < 3 for word in named}
    dropped = small_words(question) - months - labels
    return ([word for word in every if word not in dropped] or every)[:64]


def terms(question: str) -> list[str]:
    """Strings to count in folded text: ` invoic` finds invoice, invoices and invoiced."""
    return list(dict.fromkeys(map(stem, words(question))))


def phrases(question: str) -> list[str]:
    """Pairs of words that stand together in the question."""
    every, wanted = fold(question).split()[:128], set(words(question))
    pairs = pairwise(every)
    return list(dict.fromkeys(f" {a}{stem(b)}" for a, b in pairs if a in wanted and b in wanted))
