"""How one document writes its figures and dates, and so what each printed value means."""

import datetime
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property

from docjury.extraction.lines import Line
from docjury.schemas.model import FIGURES, Field
from docjury.values import amounts, currencies, dates, locales, typed
from docjury.values.figures import Figure, currency_at, figures
from docjury.values.formats import ValueFormat as Conventions
from docjury.values.grammar import SETTLED_BY_LOCALE, TWO_WAYS, Unparsed, clean

_STATES = """AL AK AZ AR CA CO CT DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH
OK OR PA RI SC SD TN TX UT VT VA WA WV WI WY AA AE AP"""
_ADDRESSES = {
    "en_US": re.compile(rf"[A-Za-z],? (?:{'|'.join(_STATES.split())}),? \d{{5}}(?:-\d{{4}})?\b"),
    "fr_CA": re.compile(r"\b(?:QC|ON|BC|AB|MB|SK|NS|NB|NL|PE),?\s+[A-Z]\d[A-Z] ?\d[A-Z]\d\b"),
}
_PAGES_THAT_COUNT = 4
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)\.?")
_OUT = ("dr", "db", "debit")


def is_day_and_month(text: str) -> bool:
    """A date without its year, as statements print it."""
    if found := _DAY_AND_MONTH.fullmatch(text):
        return 0 < min(int(found[1]), int(found[3])) <= 12 and max(int(found[1]), int(found[3])) <= 31
    return not re.search(r"\d\D+\d", text) and bool(dates.whole(f"{text} 2000"))


class Customs:
    def __init__(self, lines: Sequence[Line], locale: str | None) -> None:
        self._lines = lines
        first = sorted({line.page for line in lines})[:_PAGES_THAT_COUNT]
        self.text = "\n".join("\t".join(line.texts) for line in lines if line.page in first)
        self.conventions = Conventions([self.text], locale)

    @cached_property
    def _marks(self) -> Counter[str]:
        """How many of the lines' last amounts show each decimal mark, and under "" how many could go either way."""
        marks: Counter[str] = Counter()
        for line in self._lines:
            if figure := next((item.figure for item in line.items[:-3:-1] if item.is_amount), None):
                shown = re.search(r"([.,])\d\d$|^0([.,])\d{3}$", figure.digits)
                marks[
                    shown[1] or shown[2] if shown else "" if re.fullmatch(TWO_WAYS, figure.digits) else "-"
                ] += 1
        return marks

    @cached_property
    def decimal_mark(self) -> str | None:
        """None for a document whose amounts have no cents."""
        mark = max(".,", key=self._marks.__getitem__)
        return mark if self._marks[mark] and 2 * self._marks[mark] >= self._marks[""] else None

    @cached_property
    def home(self) -> locales.Habits | None:
        """The habits of the country that its addresses are in, where those show it."""
        named = [name for name, pattern in _ADDRESSES.items() if pattern.search(self.text)]
        return locales.habits(named[0]) if len(named) == 1 else None

    def looks_like_money(self, figure: Figure) -> bool:
        """Unlike a count, a code or a year."""
        if figure.percent or (
            figure.digits.isdigit() and (len(figure.digits) > 9 or re.match("0.", figure.digits))
        ):
            return False
        if figure.currency or not figure.digits.isdigit():
            return bool(re.fullmatch(r"\d+(\.\d+)?", figure.number))
        return not self.decimal_mark

    def amount(self, figure: Figure, *, money: bool) -> Decimal:
        """With as many places as are printed."""
        digits = re.sub("[ ']", "", figure.digits)
        if lone := re.fullmatch(TWO_WAYS, figure.digits):
            named = self.conventions.currency(figure.codes)
            thousandths = len(named) == 1 and currencies.has_three_decimals(named)
            mark = self.decimal_mark or (lone[1] if thousandths and money else None)
            if not (mark or money) and self._marks[""] < 2:
                return typed.amount(figure, self.conventions, money=False).value  # type: ignore[return-value]
            size = Decimal(digits.replace(lone[1], "." if lone[1] == mark else ""))
        elif re.fullmatch(r"\d{1,3}(?:[.,]\d{3}){2,}", digits) and not self.decimal_mark:
            size = Decimal(re.sub(r"\D", "", digits))
        else:
            size = amounts.magnitude(figure, self.conventions)
            cents = re.search(r"[.,](\d+)$", digits)
            if cents and not re.fullmatch(r"\d{1,3}(?:([.,])\d{2,3}(?=\1))+\1\d{3}", digits):
                size = size.quantize(Decimal(1).scaleb(-len(cents[1])), context=amounts.EXACT)
        if len(figure.scale) > 1 or figure.power:
            size = size.scaleb(amounts.own_power(figure, self.conventions, money=money), amounts.EXACT)
        return -size if (figure.sign == "-" or figure.side in _OUT) and size else size

    @cached_property
    def _dates(self) -> list[dates.Date]:
        printed = (item.text for line in self._lines for item in line.items if item.kind == "date")
        return list(filter(None, map(dates.whole, dict.fromkeys(printed))))

    @cached_property
    def _day_first(self) -> bool | None:
        """As the document's own dates show it, or else the locale."""
        numeric = [date for date in self._dates if date.order]
        starts = (_DAY_AND_MONTH.fullmatch(line.items[0].text) for line in self._lines)
        pairs = [(date.day, date.month) for date in numeric]
        pairs = [pair for pair in pairs if max(pair) > 12] or [
            (int(one[1]), int(one[3])) for one in starts if one and one[2] == "/" and is_day_and_month(one[0])
        ]
        if len(shown := {first > 12 for first, second in pairs if max(first, second) > 12}) == 1:
            return shown.pop()
        if self.conventions.locale:
            return self.conventions.locale.order == "dmy"
        if len(stated := {order for date in numeric[:1] for order in self.conventions.orders(date)}) == 1:
            return stated == {"dmy"}
        return True if not shown and numeric and all(date.mark == "." for date in numeric) else None

    def _usual_day_first(self) -> bool | None:
        if self.home:
            return {"dmy": True, "mdy": False}.get(self.home.order)
        named = self.conventions.currency(frozenset())
        return True if named & {"EUR", "GBP"} and "USD" not in named else None

    def _with_year(self, text: str) -> tuple[datetime.date, str | None]:
        """In the year that puts it nearest to the document's full dates."""
        if len(years := sorted(int(date.year) for date in self._dates if len(date.year) == 4)) == 0:
            raise Unparsed("the document does not say its year")
        known = []
        for date in (one for one in self._dates if len(one.year) == 4):
            with suppress(Unparsed):
                known.append(self._full(date)[0])
        middle = sorted(known)[len(known) // 2] if known else datetime.date(years[len(years) // 2], 7, 1)
        gap = found[2] if (found := _DAY_AND_MONTH.fullmatch(text)) else " "
        options = []
        for year in range(middle.year - 1, middle.year + 2):
            with suppress(Unparsed):
                options.append(self.date(f"{text.rstrip('.')}{gap}{year}"))
        if not options:
            raise Unparsed("it is no date, or the day or the month may come first")
        return min(options, key=lambda option: abs(option[0] - middle))

    def _full(self, date: dates.Date) -> tuple[datetime.date, str | None]:
        day, month, doubt = date.day, date.month, None
        if date.order and day != month:
            day_first = day > 12 if max(day, month) > 12 else self._day_first
            if day_first is None:
                if (day_first := self._usual_day_first()) is None:
                    raise Unparsed(
                        f"it is ambiguous, as the day or the month may come first{SETTLED_BY_LOCALE}"
                    )
                first = "day" if day_first else "month"
                doubt = f"Day and month can be swapped. By local custom the {first} comes first{SETTLED_BY_LOCALE}."
            day, month = (day, month) if day_first else (month, day)
        if len(date.year) == 2 and int(date.year) >= 40:
            raise Unparsed("it is ambiguous, as its year has two digits")
        try:
            return datetime.date(int(date.year) + 2000 * (len(date.year) == 2), month, day), doubt
        except ValueError:
            raise Unparsed("there is no such day") from None

    def date(self, text: str) -> tuple[datetime.date, str | None]:
        """The date, and a doubt if its order is only the likelier one."""
        if (date := next(dates.find(text), None)) is None:
            if is_day_and_month(text):
                return self._with_year(text)
            raise Unparsed("it is no date")
        year_first = self.conventions.locale and self.conventions.locale.order == "ymd"
        if not date.order or (
            len(date.year) == 2 and (year_first or re.search("[\u3040-\u9fff]", self.text))
        ):
            return typed.date_in(text, date.start, date.end, self.conventions), None
        return self._full(date)

    def currency(self, text: str) -> str:
        """An ISO code, or the printed mark where several currencies have it and nothing says which."""
        if not (unit := currency_at(text, 0)):
            raise Unparsed("it is no currency")
        codes = self.conventions.currency(unit.codes)
        if len(codes) > 1 and self.home and self.home.currency in codes:
            return str(self.home.currency)
        return min(codes) if len(codes) == 1 else text

    def value(self, field: Field, text: str, figure: Figure | None = None) -> tuple[str | None, str | None]:
        """What a printed text means as a value of this field, and any reason to doubt that."""
        try:
            if field.type in FIGURES:
                found = [figure] if figure else figures(clean(text))
                if len(found) != 1:
                    raise Unparsed("it is not one figure")
                unclear = found[0].sign == "unclear" and not field.adds_up
                doubt = "A dash or a bracket may make it negative." if unclear else None
                return f"{self.amount(found[0], money=field.type == 'money'):f}", doubt
            if field.type == "date":
                date, doubt = self.date(clean(text).strip())
                return date.isoformat(), doubt
            if field.type == "currency":
                return self.currency(clean(text).strip()), None
            if field.type == "yesno":
                return str(typed.parse("yesno", text).value).lower(), None
        except Unparsed as cause:
            return None, f"It has no value: {cause}."
        return "".join(text.split()) if field.type in ("iban", "tax_id") else " ".join(text.split()), None
