"""The number that a printed figure means. What has two readings, or is not all explained, has none."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal
from itertools import pairwise

from docjury.languages import words
from docjury.values import currencies, locales
from docjury.values.conventions import Conventions
from docjury.values.currencies import Codes
from docjury.values.figures import DIRECTIONS, Figure, figures, scale_at
from docjury.values.grammar import SETTLED_BY_LOCALE, SIGN, TWO_WAYS, Unparsed, grouped
from docjury.values.locales import Habits

_MOST_DIGITS = 60
EXACT = Context(prec=2 * _MOST_DIGITS)
_BOUND_BEFORE = re.compile(rf"(?:[<>≤≥±~≈]=?|(?P<word>{words.pattern('bounds_before')})) ?$")
_QUALIFIES = words.pattern("bounds_after", "debits", "credits", "directions")
_BOUND_AFTER = re.compile(rf" ?\(?(?P<word>{_QUALIFIES})|\+(?! ?\w)| ?[±‰]")
_JOINS = re.compile(rf" ?(?:[-~〜/:x×*^]|{words.pattern('ranges')}|e[-+]?) ?|[.,]?")
_JOINED_WORD = re.compile(r"(?:-| ?[(\[](?=[^\W\d]{2}|[kmKM]))(?P<word>[^\W\d_]+)")
_ODD_MARK_BEFORE = re.compile(r"""(?:[^\w\s.,:;=#*@()"'…|•·/-]|(?<!\w\w)/|/(?= )) ?$""")
_ODD_MARK_AFTER = re.compile(rf" ?(?:{SIGN}|%)(?! ?[-(]?\d)|-(?![^\W\d])|[\]>^]")
_MINOR_UNITS = words.entries("minor_units")
_AFTER_AMOUNT = re.compile(rf" ?{words.pattern('after_amounts')}")


def _at_home(codes: Codes) -> Iterator[Habits]:
    return (habits for habits in locales.known_habits() if habits.currency in codes)


def _groups_by_currency(mark: str, figure: Figure, codes: Codes) -> bool:
    """Whether an amount in this currency, written like this, would not have three decimals after `mark`."""
    if currencies.has_three_decimals(codes):
        return False
    if currencies.has_no_decimals(codes) and not figure.scale:
        return True
    homes = list(_at_home(codes))
    homes = [home for home in homes if home.currency_follows and figure.currency_follows] or homes
    if "USD" in codes and not figure.currency_follows:
        return mark == ","
    return bool(homes) and all(home.decimal != mark for home in homes)


def _groups_by_custom(mark: str, figure: Figure, codes: Codes, page: Conventions) -> bool:
    """Whether `mark` sets off thousands, where no other figure on the page shows it."""
    english = mark == "," and "en" in page.languages
    spoken = {habits.decimal for habits in page.speakers}
    if figure.codes:
        return _groups_by_currency(mark, figure, codes)
    if codes := codes or page.currency(codes):
        return english or (mark not in spoken and _groups_by_currency(mark, figure, codes))
    return english or (mark == "," and mark not in spoken and bool(page.words))


def _may_group_all_the_same(mark: str, figure: Figure, codes: Codes, page: Conventions, money: bool) -> bool:
    """Neither other figures nor a locale turn `$1,234` into a price with three decimals."""
    english = mark == "," and "en" in page.languages and not page.decimal_marks
    misread = money and not figure.codes and page.may_have_no_cents  # OCR lost a digit of `100,000`.
    return english or misread or _groups_by_currency(mark, figure, codes)


def _is_likelier_a_decimal_mark(
    mark: str, figure: Figure, codes: Codes, page: Conventions, money: bool
) -> bool:
    if not money:
        return {habits.decimal for habits in ([page.home] if page.home else page.speakers)} == {mark}
    by_its_currency = bool(figure.codes) and not _groups_by_currency(mark, figure, codes)
    return by_its_currency or currencies.has_three_decimals(page.currency(codes))


def _lone_mark(mark: str, figure: Figure, codes: Codes, page: Conventions, money: bool) -> list[bool]:
    """Whether the one mark in `1.234` or `1,234` is a decimal mark: the answers that are open, likeliest first."""
    if money and not (figure.scale or figure.per_measure) and page.has_no_cents:
        return [False]
    shown = page.decimal_marks
    settled = shown if len(shown) == 1 or not page.locale else {page.locale.decimal}
    if len(settled) == 1 and mark not in settled:
        return [False]
    if figure.per_measure:
        return [True] if settled == {mark} else [True, False]
    if settled == {mark}:
        return [False, True] if _may_group_all_the_same(mark, figure, codes, page, money) else [True]
    if not settled and _groups_by_custom(mark, figure, codes, page):
        return [False]
    return [True, False] if _is_likelier_a_decimal_mark(mark, figure, codes, page, money) else [False, True]


def sizes(figure: Figure, page: Conventions, *, money: bool, codes: Codes = frozenset()) -> list[Decimal]:
    """What the digits can be worth, without sign or scale. `codes` is the currency that a heading gives them."""
    digits = re.sub("[ ']", "", figure.digits)
    if len(digits) > _MOST_DIGITS:
        return []
    if lone := re.fullmatch(TWO_WAYS, figure.digits):
        decimals = _lone_mark(lone[1], figure, figure.codes or codes, page, money)
        return [Decimal(digits.replace(lone[1], "." if decimal else "")) for decimal in decimals]
    if money and re.fullmatch(grouped("[.,]"), figure.digits) and digits[0] != "0" and page.has_no_cents:
        return [Decimal(re.sub("[.,]", "", digits))]  # OCR mixes the marks up.
    if not re.fullmatch(r"\d+(?:\.\d+)?", figure.number):
        return []
    marks = re.findall("[.,]", digits)
    whole, fraction = digits.rsplit(marks[-1], 1) if marks and marks.count(marks[-1]) == 1 else (digits, "")
    return [Decimal(f"{re.sub('[.,]', '', whole) or 0}.{fraction}")]


def powers_of(word: str, codes: Codes, page: Conventions) -> list[int]:
    """A scale word's powers of ten. The page's language and the currency say which, as `mil` has several.

    A 0 among them means that the word may be no scale here.
    """
    meanings = locales.scales()[word]

    def in_languages(languages: set[str]) -> set[int]:
        return {power for language, power in meanings if language in languages}

    every, english = {power for _, power in meanings}, in_languages({"en"})
    unsafe = word in words.entries("unsafe_scales")
    if len(every) == 1 and not unsafe and (english or len(word) > 2 or not word.isascii()):
        return [*every]
    homes = {home.language for home in _at_home(codes)}
    by_currency = set() if unsafe and "en" in homes else in_languages(homes)
    by_language = in_languages(page.languages) or in_languages(
        {page.locale.language} if page.locale else set()
    )
    found = by_language | (by_currency if len(by_currency) == 1 else set()) or english
    # Reports in every language quote English figures, so the language alone does not make `billion` 10¹².
    if english and found not in (english, by_currency):
        return [*sorted(found - english), *sorted(english)]
    return sorted(found) or [0, *sorted(every)]


def powers(figure: Figure, page: Conventions, *, money: bool) -> list[int]:
    """The powers of ten that are printed with a figure. A letter is sure for money only: `5m` may be metres."""
    if not figure.scale:
        return [0]
    found = [figure.power] if figure.power else powers_of(figure.scale, figure.codes, page)
    letter = len(figure.scale) == 1 and figure.scale.isascii() and (not money or figure.scale == "b")
    a_name = figure.scale in words.entries("scales_like_names")
    return list(dict.fromkeys([0, *found])) if (letter or a_name) and not figure.currency else found


def signs(figure: Figure) -> list[int]:
    """`△` is a minus in Japanese accounts, and a rise elsewhere."""
    if figure.side in DIRECTIONS and figure.sign != "-":
        return [-1, 1]
    return [-1] if figure.sign == "-" else [1, -1] if figure.sign == "unclear" else [1]


def scaled(size: Decimal, power: int) -> Decimal:
    return Decimal(f"{size.scaleb(power, EXACT):f}")


def signed(size: Decimal, sign: int) -> Decimal:
    return size.copy_negate() if sign < 0 and size else size


def magnitude(
    figure: Figure, page: Conventions, codes: Codes = frozenset(), *, money: bool = False
) -> Decimal:
    """The digits' one value. Raises where they have none or several."""
    found = sizes(figure, page, money=money, codes=codes)
    if len(found) > 1:
        mark = figure.digits[-4]
        raise Unparsed(f'it is ambiguous whether "{mark}" marks thousands or decimals{SETTLED_BY_LOCALE}')
    if not found:
        raise Unparsed("its digits are not grouped in thousands as usual")
    return found[0]


def one_power(found: list[int], word: str) -> int:
    """Raises unless a scale word has one power of ten."""
    if len(found) > 1:
        doubt = (
            f"whether {word} is a unit or a multiple"
            if len(word) == 1
            else f'what multiple "{word}" stands for'
        )
        raise Unparsed(f"it is ambiguous {doubt}")
    return found[0]


def own_power(figure: Figure, page: Conventions, *, money: bool) -> int:
    return one_power(powers(figure, page, money=money), figure.scale)


def _are_parts_across_a_space(first: Figure, second: Figure, text: str) -> bool:
    """As `5 - 7`, `$12 50`, `1 1/2` or `2 million 300`."""
    if text[second.start] == "-" and second.sign == "unclear":
        return True
    if second.currency:
        return False
    is_cents = first.currency and len(second.digits) == 2
    is_a_fraction = re.match(r"/\d", text[second.end : second.end + 2])
    are_whole = first.digits.isdigit() and second.digits.isdigit()
    return bool((are_whole and (is_cents or is_a_fraction)) or first.scale or second.power == -2)


def _check_neighbours(figure: Figure, text: str) -> None:
    """A figure must not be a part of a range, a fraction, a time or an amount in several parts."""
    every = figures(text)
    at = every.index(figure)
    for first, second in pairwise(every[max(0, at - 1) : at + 2]):
        between = text[first.end : second.start]
        units = re.match(r" ?[^\W\d]{1,7} [\d.,]+ ?[^\W\d]", text[first.end : second.end + 2])
        measures = units and not any(one.currency or one.is_year for one in (first, second))
        if (
            _JOINS.fullmatch(between)
            or measures
            or (between == " " and _are_parts_across_a_space(first, second, text))
        ):
            raise Unparsed("it is not one figure")


def _is_unit(word: str, page: Conventions) -> bool:
    """`5 t` is five tonnes, unless the page is in a language that writes thousands so."""
    languages = page.languages | ({page.locale.language} if page.locale else set())
    scaling = {language for language, _ in locales.scales().get(word, ())} - {"en"}
    return word in words.entries("units_like_scales") and (word == "m" or not languages & scaling)


def _check_next_word(figure: Figure, after: str, page: Conventions, *, money: bool) -> None:
    if joined := _JOINED_WORD.match(after):
        unit = joined["word"].lower()
        if unit in locales.scales() or unit in _MINOR_UNITS:
            raise Unparsed(f'its multiple, "{joined["word"]}", is not understood')
    word = re.match(r" ?([^\W\d_]+)", after)
    if not word:
        if mark := _ODD_MARK_AFTER.match(after):
            raise Unparsed(f'"{mark[0].strip()}" after the figure is not understood')
        return
    scale = scale_at(after, word.start(1))
    is_unit = not money and not figure.currency and _is_unit(word[1], page)
    if (scale and not is_unit and not _AFTER_AMOUNT.match(after)) or re.search("illi[oaó]", word[1].lower()):
        raise Unparsed(f'its multiple, "{word[1]}", is not understood')
    runs_on = re.match(r"(?: [^\W\d_][\w'-]+,?){3}| [^\W\d_]{3}[\w ]*:", after)
    ledger = word[1] in ("S", "H", "D", "C") and not figure.digits.isdigit()
    if ledger or (money and not runs_on and not _AFTER_AMOUNT.match(after)):
        raise Unparsed(f'"{word[1]}" after the figure is not understood')


def _check_its_start(figure: Figure, before: str, after: str) -> None:
    joined_label = re.search(r"[^\W\d]{4}$", before) and not figure.digits.isdigit()
    if re.search(r"[A-Za-z]-?$", before) and not figure.currency and not joined_label:
        raise Unparsed("it is a code, not a figure")
    unknown_currency = re.search(r"(?:^|[ :])[-(][^\s\d()]{1,4} ?$", before)
    if (before.endswith("(") and ")" not in after) or (unknown_currency and not before.endswith(": ")):
        raise Unparsed("it is ambiguous whether the figure is negative")


def check_explained(figure: Figure, text: str, page: Conventions, *, money: bool, asked: str = "") -> None:
    """Raises if something beside a figure in its cell may change what it means.

    A word such as `loss` changes nothing if it is in `asked`, the question.
    """
    before = re.split(r"[\t\n]", text[max(0, figure.start - 80) : figure.start])[-1]
    after = re.split(r"[\t\n]", text[figure.end : figure.end + 80])[0]
    if figure.side:
        raise Unparsed(f'its sign depends on what "{figure.side.upper()}" means in this ledger')
    if figure.sign == "unclear":
        raise Unparsed("it is ambiguous whether the figure is negative")
    if money and figure.percent:
        raise Unparsed("it is a percentage")
    _check_neighbours(figure, text)
    for bound in filter(None, [_BOUND_BEFORE.search(before), _BOUND_AFTER.match(after)]):
        if not bound["word"] or bound["word"].lower().split()[0] not in re.findall(r"[\w']+", asked.lower()):
            raise Unparsed(f'"{bound[0].strip(" (")}" qualifies the figure')
    floor = max((other.end for other in figures(text) if other.end <= figure.start), default=0)
    if mark := _ODD_MARK_BEFORE.search(before, max(0, len(before) - figure.start + floor)):
        raise Unparsed(f'"{mark[0].strip()}" before the figure is not understood')
    if figure.currency_follows and figure.currency.lower() in _MINOR_UNITS:
        raise Unparsed(f'it is ambiguous whether "{figure.currency}" is a currency or a hundredth of one')
    _check_its_start(figure, before, after)
    _check_next_word(figure, after.removeprefix(".") if len(after) < 12 else after, page, money=money)
