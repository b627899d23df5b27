"""`senseshift ui` in a real browser. The screenshots land in the test's temporary folder."""

import re
import signal
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import pytest

from tests.runs.jobs import FREQUENCY, OWN, SGNS, jobs, statuses, store
from tests.samples import WSD
from tests.slow.processes import SENSESHIFT, alive, background, free_port, listens, need_module, need_program

pytestmark = pytest.mark.slow

DEV_CURVE = "curve/current_fit/dev_accuracy"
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


@contextmanager
def served():
    """The server, its port, and the link that it printed for each experiment."""
    port = free_port()
    with background(SENSESHIFT, "ui", f"port={port}") as ui:
        ui.reach(lambda: "Open a link" in ui.output, "the links")
        yield ui, port, {name: link for link, name in re.findall(r"(http://\S+)  (.+)", ui.output)}


def test_a_second_experiment_opens_from_its_link_and_shows_a_dev_curve_while_its_run_goes_on(
    page, senseshift, tiny_bert
):
    from playwright.sync_api import expect

    Path("hold").touch()
    tuning = ("model=bert_simple", f"model.encoder={tiny_bert}", "model.epochs=4", "dataset.words=[bank]")
    with background(SENSESHIFT, "wsd", *WSD, *OWN, *tuning, "callbacks._target_=own_callbacks.Hold") as training:
        training.reach(lambda: any(DEV_CURVE in run.data.metrics for run in jobs()), "the first epoch")
        assert senseshift(*FREQUENCY, "min_uses=1000").code == 0
        with served() as (_, _, links):
            assert list(links) == ["change", "wsd"]
            page.goto(links["wsd"])
            page.get_by_role("link", name=re.compile("^bert_simple")).click()
            page.get_by_role("tab", name="Model metrics").click()
            chart = page.get_by_test_id("experiment-view-compare-runs-card").filter(has_text=DEV_CURVE)
            expect(chart.locator(".scatterlayer path.js-line").first).to_be_attached()
            assert statuses(jobs()) == ["RUNNING", "FINISHED"]
            assert len(store().client.get_metric_history(jobs()[0].info.run_id, DEV_CURVE)) == 3


def test_a_sweep_can_be_read_and_compared_from_its_links_and_the_server_stops(page, senseshift, tmp_path):
    from playwright.sync_api import expect

    asked = []
    page.on("request", lambda request: asked.append(urlsplit(request.url)))
    with served() as (ui, port, _):
        ended = senseshift(*SGNS, "-m", "min_uses=30", "model.epochs=5", "model.dim=8,16", "threshold=mean_std,median")
        page.goto(re.search(r"The sweep.*: (http://\S+)", ended.err)[1])
        rows = page.get_by_role("row", name=re.compile(r"^model\.dim=\d+ threshold=\w+\s+\d"))
        expect(rows).to_have_count(4)
        fold = page.get_by_text("Show more")
        best_row = rows.first.bounding_box()
        assert best_row["y"] + best_row["height"] < fold.bounding_box()["y"]
        assert all(cell.startswith("\N{NO-BREAK SPACE}") for cell in rows.first.locator("td").all_inner_texts()[1:])
        fold.click()
        expect(page.get_by_text("Best run: model.dim=")).to_be_visible()
        page.screenshot(path=tmp_path / "parent.png")

        # A click would open it in a new tab.
        page.goto(urljoin(page.url, page.get_by_role("link", name="Compare these runs").get_attribute("href")))
        for column in ("accuracy", "model.dim", "threshold"):
            expect(page.get_by_role("columnheader", name=column, exact=True).first).to_be_visible()
        accuracies = {run.info.run_name: run.data.metrics["accuracy"] for run in jobs()}
        names = page.get_by_role("link", name=re.compile("^sgns dim="))
        expect(names).to_have_count(4)
        listed = [
            accuracies[name.inner_text()] for name in sorted(names.all(), key=lambda one: one.bounding_box()["y"])
        ]
        assert listed == sorted(listed, reverse=True)
        assert listed[0] > listed[-1]

        page.get_by_role("columnheader").get_by_role("checkbox").first.click()
        page.get_by_role("button", name="Compare", exact=True).click()
        expect(page.get_by_text("Comparing 4 Runs").first).to_be_visible()
        expect(page.get_by_role("row", name=re.compile(r"^model\.dim (8|16)( 8| 16){3}$"))).to_be_attached()
        page.screenshot(path=tmp_path / "compare.png")

        run = f"http://127.0.0.1:{port}/#/experiments/{jobs()[-1].info.experiment_id}/runs/{jobs()[-1].info.run_id}"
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
        assert not Path("mlflow.db.port").exists()
    assert {url.hostname for url in asked if url.scheme.startswith("http")} == {"127.0.0.1"}
