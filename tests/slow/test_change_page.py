"""A change run's page in a real browser."""

import pytest

from senseshift import api
from tests.samples import CHANGE
from tests.slow.test_ui import page  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("project")]
# As MLflow shows an artifact.
_FRAME = """html => {
    const frame = Object.assign(document.createElement("iframe"), {sandbox: "allow-scripts", width: 1200, height: 700});
    frame.src = URL.createObjectURL(new Blob([html], {type: "text/html"}));
    document.body.append(frame);
}"""


def test_a_word_leads_to_its_evidence_and_back_returns_to_its_table(page):  # noqa: F811
    from playwright.sync_api import expect

    report = api.run("change", *CHANGE, "experiment=change_best").folder / "report.html"
    page.goto(report.as_uri())
    link = page.locator("td a[href='#word-20']")
    link.click()
    expect(page.locator("#word-20 h3")).to_be_in_viewport()
    expect(link).not_to_be_in_viewport()
    page.go_back()
    expect(link).to_be_in_viewport()

    page.goto("about:blank")
    page.evaluate(_FRAME, report.read_text(encoding="utf-8"))
    framed = page.frame_locator("iframe")
    expect(framed.locator("body.framed")).to_be_attached()
    framed.locator("td a[href='#word-20']").click()
    expect(framed.locator("#word-20 h3")).to_be_in_viewport()
