"""The app's schema editor, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from docjury.schemas.loading import load_schema
from docjury.service.schemas import schema_from_a_request
from tests.schemas.samples import DELIVERY
from tests.web.test_browser import address, tab  # noqa: F401

pytestmark = pytest.mark.slow
SHOW = """async () => {
  const { taskChooser } = await import("/static/task.js");
  window.chooser = taskChooser({});
  document.body.replaceChildren(window.chooser.element);
}"""


def test_an_uploaded_schema_keeps_its_nesting_and_choices(tab, tmp_path):  # noqa: F811
    (file := tmp_path / "delivery.json").write_text(json.dumps(DELIVERY))
    page = tab()
    page.evaluate(SHOW)
    page.locator("input[type=file]").first.set_input_files(file)
    expect(page.locator("summary")).to_contain_text("P.O. number")

    def schema():
        return schema_from_a_request(json.loads(page.evaluate("JSON.stringify(chooser.value().schema)")))

    assert schema() == load_schema(file)
    page.locator("summary").click()
    page.get_by_label("Name of field 4", exact=True).fill("seller.town")
    page.get_by_label("Choices (a; b) of field 4", exact=True).fill("Bonn; Köln")
    town = schema().fields["seller.town"]
    assert (town.path, town.choices) == (("seller", "town"), ("Bonn", "Köln"))
