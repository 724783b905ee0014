"""A mail's own text as a web page, which the page store lays out as it does any other."""

import re
from collections.abc import Iterator
from email.message import EmailMessage
from html import escape, unescape

_HEADERS = ("From", "To", "Date", "Subject")
_SIGN = r"(?:[$£¥€₹]|\b(?:EUR|USD|GBP|CHF|JPY|[Ee]uros?)\b)"
_AMOUNT = re.compile(
    rf"(?<![\d.,])\d[\d.,]{{0,15}}[.,](?:\d\d(?![.,]?\d)|-)|{_SIGN}\s{{0,9}}\d|\d\s{{0,9}}{_SIGN}"
)


def _decoded(part: EmailMessage) -> str:
    """Many programs send UTF-8 without saying so."""
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    for charset in (part.get_content_charset("utf-8"), "utf-8"):
        try:
            return content.decode(charset)
        except (LookupError, ValueError):
            continue
    return content.decode("cp1252", errors="replace")


def _texts(message: EmailMessage) -> Iterator[str]:
    """Its own and those of the mails that it forwards. Of two forms, a mail program shows the HTML."""
    body = message.get_body(("html", "plain"))
    if isinstance(body, EmailMessage) and not body.is_multipart() and (text := _decoded(body)).strip():
        rows = (f"<tr><td>{name}:<td>{escape(str(message[name]))}" for name in _HEADERS if message[name])
        is_html = body.get_content_subtype() == "html"
        yield f"<table>{''.join(rows)}</table>{text if is_html else f'<pre>{escape(text)}</pre>'}"
    parts = [message]
    while parts:
        for part in parts.pop().iter_parts():
            assert isinstance(part, EmailMessage)
            if part.get_content_type() == "message/rfc822":
                yield from (
                    text for one in part.iter_parts() if isinstance(one, EmailMessage) for text in _texts(one)
                )
            else:
                parts.append(part)


def as_web_page(message: EmailMessage) -> bytes | None:
    """These bytes name the document in stored rows, so they must stay the same from release to release."""
    texts = "<hr>".join(_texts(message))
    return f"\ufeff<!doctype html>{texts}".encode(errors="replace") if texts else None


def has_an_amount(page: bytes) -> bool:
    """A figure with two decimals, or with a currency."""
    words = re.sub(rb"<style.{0,100000}?</style>|<[^<>]*>", b" ", page[: 2**20], flags=re.DOTALL)
    return bool(_AMOUNT.search(unescape(words.decode(errors="replace"))))
