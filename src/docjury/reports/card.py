"""A result in a notebook."""

from docjury.records.record import Record
from docjury.reports.page import TEMPLATES
from docjury.reports.pictures import READABLE, boxed_pages, boxed_record
from docjury.result import Result


def card(result: Result) -> str:
    return TEMPLATES.get_template("card.html").render(result=result, pages=boxed_pages(result, READABLE, 800))


def record_card(record: Record) -> str:
    shown, template = record.model_dump(mode="json"), TEMPLATES.get_template("record.html")
    html = template.render(record=shown, name=record.document.name, pages=boxed_record(shown, READABLE, 800))
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
