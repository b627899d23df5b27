"""A change run's page in a real browser."""

import re
import shlex
import subprocess

import pytest

from senseshift import api
from senseshift.change.report import page as change_page
from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan
from tests.change.noise.test_threshold import book
from tests.slow.processes import need_program
from tests.slow.test_ui import page  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("project")]
# As MLflow shows an artifact.
_FRAME = """html => {
    const frame = Object.assign(document.createElement("iframe"), {sandbox: "allow-scripts", width: 1200, height: 700});
    frame.src = URL.createObjectURL(new Blob([html], {type: "text/html"}));
    document.body.append(frame);
}"""
#: Words that mean something to HTML, to JavaScript, to a shell or to Hydra.
ODD_WORDS = [
    *("</script><b>x", "<!--", "__proto__", "l'été", 'a"b', "a,b]", "$(x)`y`", "${seed}", "\\${seed}"),
    *("a\\", 'a\\"', "a|b", "a*", "null", "007", "???", "-que", "心"),
]


@pytest.fixture
def report(project, monkeypatch):
    """The page of 24 dated books, in which four words change in 1860. It shows one word's evidence at once."""
    monkeypatch.setattr(change_page, "LISTED", 1)
    (project / "my books").mkdir()
    for number in range(24):
        lines = [book(number, number >= 12, has_change=True), "cow étable straße"]
        lines += [f"cow {word} barn" for word in ODD_WORDS if number == 0]
        (project / "my books" / f"{1800 + 5 * number}.txt").write_text("\n".join(lines), encoding="utf-8")
    dataset = ("dataset=dated", "dataset.path=my books", "dataset.format=tokenised")
    run = api.run("change", "experiment=change_best", *dataset, "dataset.periods=[1800-1859,1860-1919]")
    return run.folder / "report.html"


def closed_link(where):
    """The link to a word whose evidence is not shown at once."""
    return where.locator("details.words a").first


def test_the_search_box_answers_for_any_word(page, report):  # noqa: F811
    from playwright.sync_api import expect

    page.goto(report.as_uri())
    answer = page.locator(".answer").first
    for word in ("TAWA", "tbwa", "tcwa", "tdwa"):
        page.fill("#query", word)
        expect(answer).to_contain_text(f"{word.lower()}: changed")
        expect(answer).to_contain_text(re.compile("Its year is 18[56]"))
        expect(answer.locator("mark:visible")).to_have_count(6)
        expect(answer.locator("svg[aria-label^=Drift]")).to_be_visible()
    page.fill("#query", "tfwc")
    expect(answer).to_contain_text("It may have changed all the same")
    for typed, word in ((" Etable", "étable"), ("e\u0301table", "étable"), ("STRASSE", "straße")):
        page.fill("#query", typed)
        expect(answer).to_contain_text(f"{word}: too few uses to tell")
        expect(answer).to_contain_text("12 uses in 1800-1859, and 12 in 1860-1919")
    page.fill("#query", "eta")
    expect(answer).to_have_text("eta is not in these texts.")
    page.locator(".suggestions button").click()
    expect(answer).to_contain_text("étable: too few uses")


def test_the_commands_on_the_page_work_for_any_word(page, report):  # noqa: F811
    page.goto(report.as_uri())

    def settings_of(command):
        # A real shell splits the command, and prints each argument on a line.
        printed = subprocess.run(["sh", "-c", f"printf '%s\\n' {command}"], capture_output=True, text=True, check=True)
        _, task, *overrides = printed.stdout.splitlines()
        return make_plan(Composer(task), overrides, False).jobs[0].settings.values

    induce = settings_of(page.inner_text("pre.command"))
    assert induce["dataset"]["targets"] == str(report.with_name("candidates.txt"))
    assert induce["dataset"]["path"] == "my books"
    for word in ODD_WORDS:
        page.fill("#query", word)
        assert page.inner_text(".answer .word") == word
        assert settings_of(page.inner_text(".answer pre"))["dataset"]["targets"] == [word]

    page.fill("#query", "l’ete")
    _, task, *overrides = shlex.split(page.inner_text(".answer pre"))
    page.goto((api.run(task, *overrides).folder / "report.html").as_uri())
    assert page.inner_text("#word-1 mark") == "l'été"


def test_links_lead_to_evidence_without_scripts_and_back_returns(page, report):  # noqa: F811
    from playwright.sync_api import expect

    plain = page.context.browser.new_context(java_script_enabled=False).new_page()
    plain.goto(report.as_uri())
    expect(plain.locator(".lead")).to_contain_text("scored words changed")
    expect(plain.locator("#query")).to_be_hidden()
    expect(plain.locator("#word-1")).to_be_visible()
    card = plain.locator(closed_link(plain).get_attribute("href"))
    expect(card).to_be_hidden()
    plain.locator("details.words summary").first.click()
    closed_link(plain).click()
    expect(card.locator("h3")).to_be_in_viewport()
    plain.go_back()
    expect(closed_link(plain)).to_be_in_viewport()


def test_the_page_works_in_a_sandboxed_frame(page, report):  # noqa: F811
    from playwright.sync_api import expect

    page.goto("about:blank")
    page.evaluate(_FRAME, report.read_text(encoding="utf-8"))
    framed = page.frame_locator("iframe")
    framed.locator("#query").fill("tawa")
    expect(framed.locator(".answer")).to_contain_text("tawa: changed")
    framed.locator("details.words summary").first.click()
    closed_link(framed).click()
    expect(framed.locator(closed_link(framed).get_attribute("href") + " h3")).to_be_in_viewport()


def test_a_printed_page_keeps_its_last_columns_and_its_backgrounds(page, report, tmp_path):  # noqa: F811
    from PIL import Image

    page.goto(report.as_uri())
    page.pdf(path=tmp_path / "page.pdf", format="A5", print_background=False)
    read = [need_program("pdftotext"), "-layout", tmp_path / "page.pdf", "-"]
    printed = subprocess.run(read, capture_output=True, text=True, check=True).stdout
    # Each changed word has a whole row, up to its numbers of documents. On the screen, all but one are folded away.
    assert len(re.findall(r"t[a-d]wa +changed +18.* 1\d +1\d$", printed, re.MULTILINE)) == 4

    subprocess.run([need_program("pdftoppm"), "-png", "-r", "40", tmp_path / "page.pdf", tmp_path / "page"], check=True)
    pictures = [Image.open(file).convert("RGB") for file in tmp_path.glob("page-*.png")]
    colours = {colour for picture in pictures for _, colour in picture.getcolors(1 << 24)}
    # The marks of the quotations are backgrounds, as the share bars of induce are.
    assert (0xFF, 0xE9, 0xA3) in colours
