"""What a document is known by. A key is a hash, after one letter that says of what."""

import hashlib
import re
import unicodedata
from decimal import Decimal, InvalidOperation
from functools import cache
from itertools import groupby
from typing import NamedTuple

from docjury.documents.spelling import plain
from docjury.languages import words
from docjury.languages.terms import fold
from docjury.ledger.migrations import keeps_its_old_verdict
from docjury.records.counting import kind_of
from docjury.records.record import Record
from docjury.schemas.identity import Identifying
from docjury.values.check_digits import check_iban

BYTES, NUMBER, TOTAL, ISSUER, ACCOUNT = "bntia"
_SURE = ("answered", "reviewed")
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "æ": "ae", "ø": "oe"})
_AMPERSANDS = ("and", "und", "et")


class Facts(NamedTuple):
    """All that is remembered of a document."""

    subject: str
    """Its schema's name."""
    page: int
    pages: str
    """As its name has them."""
    keys: tuple[str, ...]
    """A duplicate shares one of them. The first is of its bytes."""
    sought: tuple[str, ...]
    """Those by which it can be a duplicate itself."""
    invoice: tuple[str, ...]
    """For a reminder, the keys of its invoice."""
    issuers: tuple[str, ...]
    accounts: tuple[str, ...]
    """IBANs."""
    values: dict[str, str | None]
    """Its kind, issuer, number, date and total, for people."""


def digest(*parts: object) -> str:
    return hashlib.sha256(" ".join(map(str, parts)).encode(errors="surrogatepass")).hexdigest()[:32]


def name_of(record: Record, file: str) -> str:
    """The file, with the pages where it holds several documents."""
    pages = record.pages
    span = f"page {pages[0]}" if len(pages) == 1 else f"pages {pages[0]}-{pages[-1]}"
    return file if len(pages) == record.document.pages else f"{file}, {span}"


def identity_of(record: Record) -> str:
    """By its bytes and its place in them. A person's decision names an original so."""
    return digest(
        "bytes", record.document.sha256, record.pages[0], *[list(record.region or ())] * bool(record.region)
    )


@cache
def _legal_forms() -> frozenset[str]:
    return frozenset(map(plain, words.entries("legal_form", section="words")))


def _words(name: str) -> list[str]:
    """`B.V.` is one."""
    runs = groupby(fold(name).split(), lambda word: len(word) == 1)
    return [word for are_letters, run in runs for word in (["".join(run)] if are_letters else run)]


def spellings(name: str) -> list[str]:
    """`Müller & Co` may be written `Muller and Co` or `Mueller & Co`. `Bauer` and `Baur` stay two names."""
    spelt_out = unicodedata.normalize("NFC", name).lower().translate(_SPELT_OUT)
    each = (" ".join(word for word in _words(one) if word not in _AMPERSANDS) for one in (name, spelt_out))
    return list(dict.fromkeys(each))


def issuer_keys(name: str) -> list[str]:
    """One for each spelling. `Acme Ltd.` and `ACME` have the same."""
    return [
        "".join(word for word in one.split() if word not in _legal_forms()) or plain(name)
        for one in spellings(name)
    ]


def _code(number: str) -> str:
    """`RE-0077` and `RE 77` alike."""
    return re.sub(r"^(\D*)0+(?=\d)", r"\1", plain(number))


def legal_form(name: str) -> str:
    return "".join(word for word in _words(name) if word in _legal_forms())


def _amount(value: str | None) -> Decimal:
    try:
        amount = Decimal(value or 0)
    except InvalidOperation:
        return Decimal()
    return amount if amount.is_finite() else Decimal()


def booked_total(kind: str | None, total: str | None) -> Decimal | None:
    """A credit note's is negative, however it is printed."""
    if not (amount := _amount(total)):
        return None
    return -abs(amount) if kind == "credit_note" else amount


def _value(record: Record, name: str | None, *, if_sure: bool = False) -> str | None:
    cell = record.fields.get(name or "")
    return cell.value if cell and (cell.status in _SURE or not if_sure) else None


def _accounts(record: Record, fields: Identifying) -> tuple[str, ...]:
    """A statement prints other people's accounts, and is not paid."""
    if not (fields.account or (fields.number and fields.total)):
        return ()
    named = plain(_value(record, fields.account, if_sure=True) or "").upper().removeprefix("IBAN")
    return tuple(dict.fromkeys([*[named] * (check_iban(named) == "valid"), *record.ibans]))


def facts_of(record: Record, fields: Identifying) -> Facts:
    """An issuer is known by its name and by its tax number, so that either may be spelt otherwise."""
    issuer, number, date, total = (
        _value(record, name) for name in (fields.issuer, fields.number, fields.date, fields.total)
    )
    issuers = [*issuer_keys(issuer or ""), plain(_value(record, fields.issuer_id, if_sure=True) or "")]
    amount, code = _amount(total), _code(number or "")
    kind = kind_of(record) or ("credit_note" if amount < 0 else "invoice")

    def keys(letter: str, *parts: object) -> list[str]:
        return [letter + digest(one, *parts) for one in dict.fromkeys(issuers) if one]

    is_a_reminder = kind == "reminder"  # The first and the second have one number.
    by_number = keys(NUMBER, kind, code, date if is_a_reminder else "") if code else []
    by_total = keys(TOTAL, kind, date, f"{abs(amount).normalize():f}") if date and amount else []
    sure = (BYTES + identity_of(record), *by_number)
    return Facts(
        record.schema_name or "",
        record.pages[0],
        name_of(record, ""),
        (*sure, *by_total),
        sure if keeps_its_old_verdict(record) else (*sure, *by_total),
        tuple(keys(NUMBER, "invoice", code, "") if is_a_reminder and code else ()),
        tuple(keys(ISSUER)),
        _accounts(record, fields),
        {"kind": kind_of(record), "issuer": issuer, "number": number, "date": date, "total": total},
    )


def are_one_document(one: Facts, other: Facts) -> bool:
    """By issuer and number. Where one lacks those, by issuer, date and total, or else by all that was read."""
    for letter in (NUMBER, TOTAL):
        own, theirs = ({key for key in facts.keys if key[0] == letter} for facts in (one, other))
        if own and theirs:
            return bool(own & theirs)
    return all(value in (None, other.values[name]) for name, value in one.values.items())
