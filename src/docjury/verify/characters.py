"""The witness of a value's characters: the page's text, a sum, or a second pair of eyes."""

import re
from decimal import Decimal

from docjury.verify.case import Case
from docjury.verify.findings import Doubt
from docjury.verify.places import Place


def _can_be_unprinted(case: Case) -> bool:
    """A tick, a class, a count, a default or an explanation, unlike an amount, a date or a code."""
    field, given = case.field, case.claim.given
    if field.type == "yesno" or field.choices or given == field.default or isinstance(given, dict | list):
        return True
    if isinstance(case.meaning, Decimal):
        counts_rows = any(case.meaning == len(rows) for rows in case.first.claims.tables.values())
        is_a_count = not case.key.table and (field.stored_as == "integer" or counts_rows)
        return field.type != "money" and (case.meaning == 1 or is_a_count)
    return field.type == "currency" or (field.type == "text" and case.place is not None)


def _of_an_unprinted_value(case: Case) -> Doubt | None:
    if not _can_be_unprinted(case) and not (case.place and case.is_seen_by_two):
        return Doubt("not_printed")
    if case.is_seen_by_two or case.is_certified or (case.place and case.standing.is_witness):
        return None
    is_a_choice = case.place or case.field.type == "yesno" or case.field.choices
    return Doubt("unprinted_choice" if is_a_choice else "not_printed")


def _of_a_near_match(case: Case, place: Place) -> Doubt | None:
    is_ocrs_slip = place.is_scanned and (case.is_seen_by_two or case.is_closed)
    is_a_spelling = case.is_seen_by_two and not re.search(r"[\d@]", place.text + case.text)
    return None if is_ocrs_slip or is_a_spelling else Doubt("misread", place.text)


def doubt_of_characters(case: Case) -> Doubt | None:
    if case.key in case.grounds.sums.implied:
        return None
    if not case.place or case.place.match == "source":
        return _of_an_unprinted_value(case)
    if case.place.match == "near":
        return _of_a_near_match(case, case.place)
    return Doubt("only_ocr") if case.place.is_scanned and not case.seeing and not case.is_closed else None


def doubt_of_pixels(case: Case) -> Doubt | None:
    """A reader that saw the image alone has already shown that the pixels say what the text layer does."""
    place, look = case.place, case.grounds.pixels
    if not place or not look or place.match != "exact" or case.is_seen_without_the_text:
        return None
    return None if (shown := look(place)) is None else Doubt("pixels_differ", shown)
