"""A timeline's page in a real browser."""

import pytest

from senseshift import api
from tests.slow.test_ui import page  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("project")]


@pytest.mark.parametrize("width", [420, 1280])
def test_a_click_on_a_point_shows_its_documents_and_uses(width, page):  # noqa: F811
    from playwright.sync_api import expect

    run = api.run("timeline", "dataset=table", "dataset.path=uses.tsv", "periods=[1800-1899,1900-1999]")
    page.set_viewport_size({"width": width, "height": 900})
    page.goto((run.folder / "report.html").as_uri())
    shown = page.locator(".point:visible")
    expect(shown).to_have_count(0)
    page.locator("label[title='money, 1900-1999']").click()
    expect(shown).to_contain_text("22 of 22 uses, in 6 of 6 documents")
    expect(shown.locator("mark")).to_have_count(5)
    expect(shown).to_be_in_viewport()
