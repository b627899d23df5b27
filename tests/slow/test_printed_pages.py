"""Pages as a real browser prints them, with its default of no backgrounds."""

import subprocess

import numpy as np
import pytest
from PIL import Image

from senseshift import api
from tests.slow.processes import need_program
from tests.slow.test_ui import page  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("project")]


def test_the_share_bars_of_induce_are_printed(page, tiny_bert, tmp_path):  # noqa: F811
    run = api.run("induce", "dataset=table", "dataset.path=uses.tsv", f"model.encoder={tiny_bert}")
    page.goto((run.folder / "report.html").as_uri())
    colour = page.locator(".bar span").first.evaluate("bar => getComputedStyle(bar).backgroundColor.match(/\\d+/g)")
    page.pdf(path=tmp_path / "page.pdf", format="A4", print_background=False)
    subprocess.run([need_program("pdftoppm"), "-png", "-r", "50", tmp_path / "page.pdf", tmp_path / "page"], check=True)
    pages = [np.asarray(Image.open(file).convert("RGB")) for file in tmp_path.glob("page-*.png")]
    # Dots and letters have that colour too, but only a bar fills so many pixels.
    assert sum((pixels == list(map(int, colour))).all(axis=2).sum() for pixels in pages) > 500
