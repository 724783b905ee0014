"""How a document writes its values, as far as its own pages show. A locale settles the rest."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

from docjury.languages import words
from docjury.values import currencies, dates, locales
from docjury.values.currencies import Codes
from docjury.values.figures import Figure, currency_at, figures
from docjury.values.grammar import CURRENCY_SIGNS, TWO_WAYS, grouped
from docjury.values.locales import Habits, Order

_OTHER_MARK = {".": ",", ",": "."}
_LIKE_WORDS = words.entries("marks_like_words")
_CODE = r"(?:[kmt]?[A-Z]{2,4}|Euro)\b"
_STATED = re.compile(
    rf"{words.pattern('in')} (?P<after_in>{_CODE})"
    rf"|(?<![\w$])(?P<mark>[A-Za-z]{{0,3}}[{CURRENCY_SIGNS}]|{_CODE}(?=[\t\n)\].,:/']|$))"
)
_STATES = """AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC
ND OH OK OR PA RI SC SD TN TX UT VT VA WA WV WI WY AA AE AP"""
_ADDRESSES = {
    "en_US": re.compile(
        rf"[A-Za-z],? (?:{'|'.join(_STATES.split())}),? \d{{5}}(?:-\d{{4}})?(?![\d-]| [A-Z][a-z]+\b(?<!United))"
    ),
    "en_CA": re.compile(r"\b[A-Z]{2},?\s+[ABCEGHJ-NPRSTVXY]\d[A-Z] ?\d[A-Z]\d\b"),
    "en_AU": re.compile(r"\b(?:NSW|VIC|QLD|TAS|ACT),? [2-7]\d{3}\b|\bABN:? \d\d ?\d{3}"),
}
_SCRIPTS = {
    "ja": re.compile("[\u3040-\u30ff]{2}"),
    "zh": re.compile("[\u4e00-\u9fff]{3}"),
    "ko": re.compile("[\uac00-\ud7af]{2}"),
    "th": re.compile("[\u0e01-\u0e3a]{3}"),
    "he": re.compile("[\u05d0-\u05ea]{3}"),
    "ar": re.compile("[\u0621-\u064a]{3}"),
}
_LEGENDS: dict[Order, str] = {"dmy": "day_first", "mdy": "month_first"}
_MOST_USED = ["USD", "EUR", "GBP", "JPY", "CNY", "INR", "CAD", "AUD", "CHF", "SEK"]
_MOST_TEXT = 30_000
"""How many characters are looked at, of the first page and again of the others together."""
_MOST_PAGES = 20
_OUTVOTES = 5
"""OCR turns the odd comma into a point, so one mark wins where it is this many times as common."""


def _decimal_mark(figure: Figure, text: str) -> tuple[str, bool] | None:
    """The decimal mark that a figure shows, and whether it is surely an amount, unlike `2.10` in a heading."""
    marks, end = re.findall("[.,]", figure.digits), figure.at + len(figure.digits)
    if text[end : end + 2] in (",-", ".-") and figure.end > end + 1:
        return text[end], True
    if not marks or re.fullmatch(TWO_WAYS, figure.digits) or not re.fullmatch(r"\d+\.?\d*", figure.number):
        return None
    if len(marks) > 1:
        return (marks[-1] if marks[0] != marks[-1] else _OTHER_MARK[marks[0]]), len(figure.digits) < 15
    if figure.currency or figure.percent or figure.scale or re.search("[ ']", figure.digits):
        return marks[0], True
    cents = re.search(r"[.,]\d\d$", figure.digits)
    ends_field = text[figure.end : figure.end + 1] in ("", "\t", "\n")
    return (
        (marks[0], False)
        if cents and ends_field and text[figure.start - 1 : figure.start] not in "\n"
        else None
    )


def decimal_marks(text: str) -> set[str]:
    """The decimal marks that a text's figures show: one, none, or both where they disagree."""
    shown = [mark for figure in figures(text) if (mark := _decimal_mark(figure, text))]
    counts = Counter(mark for mark, sure in shown if sure) or Counter(mark for mark, _ in shown)
    return {mark for mark, count in counts.items() if count * _OUTVOTES > counts[_OTHER_MARK[mark]]}


def _is_money(figure: Figure, text: str) -> bool:
    """Letters before digits may as well be a code or a weekday: `RON95`, `Mo-Fr 8.00-20.00`."""
    if not figure.currency.isalpha() or figure.currency_follows or figure.scale:
        return bool(figure.codes)
    if currencies.has_three_decimals(figure.codes) and figure.currency not in figure.codes:
        return bool(re.search(r"[.,]\d{3}$", figure.digits))  # `KD 10442` is a German customer's number.
    joined = text[figure.at - 1].isalpha() and figure.digits.isdigit()
    return (
        not joined and figure.currency != "R" and not re.match(r" ?-|\w", text[figure.end : figure.end + 2])
    )


@lru_cache(512)
def currencies_in(text: str) -> frozenset[Codes]:
    """The currencies of a text's amounts, and those that its labels and headings name."""
    named = {figure.codes for figure in figures(text) if _is_money(figure, text)}
    for found in _STATED.finditer(text):
        mark = found["after_in"] or found["mark"]
        if mark.lower() not in _LIKE_WORDS and (unit := currency_at(mark, 0)):
            named.add(unit.codes)
    return frozenset(named)


@lru_cache(64)
def _dates_that_show_an_order(text: str) -> set[dates.Date]:
    """Short ones without a year do not: `1/20` may be a page."""
    return {
        date._replace(start=0, end=0)
        for date in dates.every(text)
        if date.order and max(date.day, date.month) > 12 and date.end - date.start > 4
    }


def _shows_order_of(date: dates.Date, other: dates.Date) -> bool:
    """`25/03/26` may have its year first or be a code, so it counts only beside a year like its own."""
    if other.mark != date.mark or len(other.year) != 2:
        return other.mark == date.mark and bool(other.year or not date.year)
    if not date.year:
        return not other.may_start_with_year
    may_share_first = date.may_start_with_year and other.may_start_with_year and abs(date.day - other.day) < 2
    return abs(int(other.year) - int(date.year[-2:])) < 2 and not may_share_first


@lru_cache(64)
def _legends(text: str) -> frozenset[Order]:
    folded = re.sub("[-.]", "/", text.lower())
    return frozenset(
        order for order, name in _LEGENDS.items() if any(one in folded for one in words.entries(name))
    )


@cache
def _label_words() -> dict[str, set[str]]:
    """Each language's words for the usual fields and columns."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    for section in ("fields", "columns"):
        for language, own in words.by_language(section).items():
            found[language] |= {word for labels in own.values() for label in labels for word in label.split()}
    return found


class Conventions:
    """`pages` are texts as `figures` takes them. The first is the value's own, and counts most."""

    def __init__(self, pages: Sequence[str] = (), locale: str | None = None) -> None:
        self._pages = pages
        self.locale: Habits | None = locales.habits(locales.locale_name(locale)) if locale else None

    @cached_property
    def _first(self) -> str:
        return self._pages[0][:_MOST_TEXT] if self._pages else ""

    @cached_property
    def _others(self) -> str:
        return "\n".join(page[:_MOST_TEXT] for page in self._pages[1:_MOST_PAGES])[:_MOST_TEXT]

    @cached_property
    def text(self) -> str:
        """As much of the document as is looked at."""
        return f"{self._first}\n{self._others}"

    @cached_property
    def printed_dates(self) -> list[dates.Date]:
        return dates.every(self.text)

    @cached_property
    def home(self) -> Habits | None:
        """The habits of the country that its addresses are in, where they all show the same."""
        named = [name for name, pattern in _ADDRESSES.items() if pattern.search(self.text)]
        return locales.habits(named[0]) if len(named) == 1 else None

    @cached_property
    def spoken(self) -> set[str]:
        """Its languages by their words or their script, and the locale's."""
        return {habits.language for habits in [*self.speakers, self.locale] if habits}

    @cached_property
    def speakers(self) -> list[Habits]:
        """The habits of the countries that speak its languages."""
        languages = self.languages | {name for name, script in _SCRIPTS.items() if script.search(self._first)}
        languages = languages or self._languages_of_labels
        return [habits for habits in locales.known_habits() if habits.language in languages]

    @cached_property
    def countries(self) -> list[Habits]:
        """The habits of the countries that it may be from, by its addresses or else its currency."""
        codes = self.currency(frozenset())
        return [self.home] if self.home else [one for one in locales.known_habits() if one.currency in codes]

    @cached_property
    def _last_figures(self) -> list[str]:
        """The digits that end each line, which is where a bill has its amounts."""
        return [found[-1].digits for line in self.text.split("\n") if (found := figures(line))]

    def _outnumber_cents(self, pattern: str) -> bool:
        with_cents = sum(bool(re.fullmatch(r"[\d.,' ]+[.,]\d\d", one)) for one in self._last_figures)
        return sum(bool(re.fullmatch(pattern, one)) for one in self._last_figures) > max(1, 2 * with_cents)

    @cached_property
    def may_have_no_cents(self) -> bool:
        """Whether most amounts end in three digits, and nothing points to a currency that has three decimals."""
        thousandths = (
            "ar" in self.spoken
            or self.words & words.entries("thousandths")
            or any(map(currencies.has_three_decimals, self.named_currencies))
            or (self.locale and currencies.has_three_decimals(frozenset([self.locale.currency or "USD"])))
            or any(re.fullmatch(r"0[.,]\d{3}", one) for one in self._last_figures)
        )
        return not thousandths and self._outnumber_cents(grouped("[.,]"))

    @cached_property
    def has_no_cents(self) -> bool:
        """Whether those amounts are round, as `60.000` is, or the language is of a country that has no cents."""
        local = frozenset(habits.currency for habits in self.speakers if habits.currency)
        return self.may_have_no_cents and (
            currencies.has_no_decimals(local) or self._outnumber_cents(r"\d{1,3}(?:[.,]\d{3})*[.,]\d00")
        )

    @cached_property
    def decimal_marks(self) -> set[str]:
        return decimal_marks(self._first) or decimal_marks(self._others)

    @cached_property
    def languages(self) -> set[str]:
        """The languages of the value's page, where its words show them."""
        counts = {
            name: len(self.words.intersection(own.get("common", ())))
            for name, own in words.by_language("values").items()
        }
        return {name for name, count in counts.items() if count >= max(2, max(counts.values()) / 2)}

    @cached_property
    def words(self) -> set[str]:
        """Of the value's page, in lower case."""
        return set(re.findall(r"[^\W\d_]+", self._first.lower()))

    @cached_property
    def _languages_of_labels(self) -> set[str]:
        """For a page of few words: the languages with most of its labels, unless English has as many."""
        long = {word for word in self.words if len(word) > 3}
        counts = {language: len(own & long) for language, own in _label_words().items()}
        return {name for name, count in counts.items() if count == max(counts.values()) > counts["en"]}

    @cached_property
    def named_currencies(self) -> set[Codes]:
        own = set(currencies_in(self._first))
        return own or set(currencies_in(self._others))

    @cached_property
    def currency_mark(self) -> str:
        """The mark of the page's amounts, if they all have the same. A table prints it on its first row only."""
        text = self._first
        marks = {figure.currency for figure in figures(text) if _is_money(figure, text)}
        return marks.pop() if len(marks) == 1 else ""

    def orders(self, date: dates.Date) -> frozenset[str]:
        """The orders that other dates of this form, or a legend such as `DD/MM/YYYY`, show."""
        for text in (self._first, self._others):
            others = (other for other in _dates_that_show_an_order(text) if _shows_order_of(date, other))
            if found := _legends(text).union("dmy" if other.day > 12 else "mdy" for other in others):
                return found
        return frozenset()

    def currency(self, codes: Codes) -> Codes:
        """`codes` narrowed, as `$` is by a `CAD` on the page. Without any, the page's only currency."""
        if not codes and self.named_currencies:
            codes = frozenset.intersection(*self.named_currencies)
        named = {other & codes for other in self.named_currencies if not currencies.clash(other, codes)} - {
            codes
        }
        if named:
            # A statement from Toronto that lists one purchase in USD may still be in Canadian dollars.
            at_home = codes & {self.home.currency} if self.home and not self.locale else frozenset()
            return (frozenset.intersection(*named) or codes) | at_home
        own = (habits.currency for habits in (self.locale, self.home) if habits)
        return next((frozenset([code]) for code in own if code and code in codes), codes)

    def rarity(self, code: str) -> tuple[bool, int, str]:
        """Sorts currencies from the likeliest here."""
        spoken = any(habits.currency == code for habits in self.speakers)
        return not spoken, [*_MOST_USED, code].index(code), code
