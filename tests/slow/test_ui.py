"""`senseshift ui` in a real browser. The screenshots land in the test's temporary folder."""

import re
import signal
from urllib.parse import urlsplit

import pytest

from tests.runs.jobs import SGNS, jobs
from tests.slow.processes import SENSESHIFT, alive, background, free_port, listens, need_module, need_program

pytestmark = pytest.mark.slow

_STAY_ON_LOOPBACK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture
def page(tmp_path):
    need_module("playwright")
    from playwright.sync_api import expect, sync_playwright

    chromium = need_program("chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_STAY_ON_LOOPBACK)
        page = browser.new_page(viewport={"width": 1400, "height": 800})
        page.set_default_timeout(60_000)
        # MLflow's chat panel opens on a first visit, and covers a quarter of the page.
        page.add_init_script("localStorage.setItem('mlflow.assistant.fab.autoOpenedOnFirstLoad_v1', 'true')")
        yield page
        page.screenshot(path=tmp_path / "last.png")
        browser.close()


def test_a_sweep_can_be_compared_and_its_files_read_and_the_server_stops(page, senseshift, tmp_path):
    from playwright.sync_api import expect

    assert (
        senseshift(*SGNS, "-m", "min_uses=30", "model.epochs=5", "model.dim=8,16", "threshold=mean_std,median").code
        == 0
    )
    port, asked = free_port(), []
    page.on("request", lambda request: asked.append(urlsplit(request.url)))
    with background(SENSESHIFT, "ui", f"port={port}") as ui:
        ui.reach(lambda: "Open that link" in ui.output, "the link")
        link = re.search(r"http://127\.0\.0\.1:\S+", ui.output)[0]
        page.goto(link)
        page.get_by_role("gridcell", name="sweep of model.dim × threshold").get_by_role("button").click()
        expect(page.get_by_role("link", name=re.compile(r"^model\.dim="))).to_have_count(4)
        rows = page.get_by_role("row").filter(has=page.get_by_role("link", name=re.compile(r"^model\.dim=")))
        for row in rows.all():
            row.get_by_role("checkbox", name="row selection").check()
        edge = page.locator(".ag-header-cell", has_text="Run Name").locator(".ag-header-cell-resize")
        edge.hover()
        page.mouse.down()
        page.mouse.move(720, edge.bounding_box()["y"], steps=5)
        page.mouse.up()
        page.screenshot(path=tmp_path / "runs.png", clip={"x": 0, "y": 0, "width": 1400, "height": 390})

        page.get_by_role("button", name="Compare", exact=True).click()
        expect(page.get_by_text("Comparing 4 Runs").first).to_be_visible()
        expect(page.get_by_role("row", name=re.compile(r"^model\.dim( 8| 16){4}$"))).to_be_attached()
        accuracies = " ".join(f"{run.data.metrics['accuracy']:.3g}" for run in reversed(jobs()))
        expect(page.get_by_role("row", name=re.compile(f"^{accuracies} "))).to_be_attached()
        page.screenshot(path=tmp_path / "compare.png")

        run = f"{link.partition('?')[0]}/{jobs()[-1].info.run_id}"
        page.goto(f"{run}/model-metrics")
        expect(page.get_by_text("curve/loss/old").first).to_be_visible()
        expect(page.locator(".scatterlayer path.js-line").first).to_be_visible()
        page.screenshot(path=tmp_path / "curves.png")

        page.goto(f"{run}/artifacts/figure1.png")
        page.wait_for_function("[...document.images].some(image => image.naturalWidth > 800 && image.width > 100)")
        page.screenshot(path=tmp_path / "figure.png")

        page.get_by_text("report.html", exact=True).click()
        report = page.frame_locator("iframe[sandbox]")
        expect(report.get_by_text("stapler").first).to_be_visible()
        expect(report.locator("img, svg").first).to_be_visible()
        page.screenshot(path=tmp_path / "report.png")

        family = ui.family()
        ui.process.send_signal(signal.SIGINT)
        assert (ui.wait(), listens(port), list(filter(alive, family))) == (0, False, [])
        assert len(ui.output.splitlines()) == 3
    assert {url.hostname for url in asked if url.scheme.startswith("http")} == {"127.0.0.1"}
