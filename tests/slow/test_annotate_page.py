"""`senseshift annotate` in a real browser, with a real server that is killed on the way."""

import re
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest

from senseshift.report.tsv import read_tsv, write_tsv
from tests.slow.processes import SENSESHIFT, background, free_port
from tests.slow.test_ui import page  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("project")]

LABELS = Path("labels.tsv")
MARKUP = '<img src=x onerror="document.title=1">'


@contextmanager
def served(page, *settings):  # noqa: F811
    """Starts the command and opens its link. At the end of the block, the server gets kill -9."""
    with background(SENSESHIFT, "annotate", "dataset=table", "dataset.path=open.tsv", *settings) as server:
        server.reach(lambda: "http://" in server.output, "the link")
        link = re.search(r"http://\S+", server.output)[0]
        page.goto(link)
        page.wait_for_function("() => performance.getEntriesByType('navigation')[0].name === location.href")
        page.wait_for_selector("#work[aria-busy=false]")
        yield link


def press(page, key):  # noqa: F811
    page.keyboard.press(key)
    page.wait_for_selector("#work[aria-busy=false]")


def add_sense(page, name, definition=""):  # noqa: F811
    page.keyboard.press("n")
    page.keyboard.type(name)
    page.fill("#sense-definition", definition)
    page.keyboard.press("Enter")
    page.wait_for_selector("#sense-dialog", state="hidden")


def shown(page):  # noqa: F811
    return page.inner_text("#text")


def answers():
    return (read_tsv(LABELS)["sense"] + read_tsv(LABELS)["status"]).tolist()


def test_label_undo_merge_reload_kill_and_go_on(page, tiny_bert):  # noqa: F811
    from playwright.sync_api import expect

    write_tsv(read_tsv(Path("uses.tsv")).drop(columns="sense"), Path("open.tsv"))
    settings = ("dataset.targets=[bank]", f"model.encoder={tiny_bert}", "annotator=ann", f"port={free_port()}")
    requested = []
    page.on("request", lambda request: requested.append(request.url))

    with served(page, *settings) as link:
        expect(page.locator("#reason")).to_have_text("Drawn at random")
        add_sense(page, "river", "the side of a river")
        add_sense(page, "money")
        add_sense(page, "shore", "a coast")
        texts = []
        for key in "123ux1":
            texts.append(shown(page))
            press(page, key)
            assert read_tsv(LABELS)["text"].tolist() == texts
        assert answers() == ["river", "money", "shore", "unclear", "not_this_word", "river"]

        press(page, "z")
        assert shown(page) == texts[-1] and len(answers()) == 5
        press(page, "3")
        skipped = shown(page)
        press(page, "s")
        assert shown(page) != skipped and len(answers()) == 6

        page.get_by_label("Edit shore").click()
        page.select_option("#merge-into", "river")
        page.click("#merge")
        expect(page.locator("#senses .wording")).to_have_text(["river the side of a river; a coast", "money"])
        assert answers() == ["river", "money", "river", "unclear", "not_this_word", "river"]

        page.reload()
        expect(page.locator("#counts")).to_contain_text("6 of 45 uses answered")
        expect(page.locator("#shares circle").first).to_be_visible()
        assert shown(page) == skipped

    press(page, "1")
    expect(page.locator("#error")).to_contain_text("The server does not answer")
    assert shown(page) == skipped and len(answers()) == 6

    with served(page, *settings) as new_link:
        assert new_link != link and shown(page) == skipped
        expect(page.locator("#undo")).to_contain_text("the merge of shore into river")
        press(page, "z")
        expect(page.locator("#senses .name")).to_have_text(["river", "money", "shore"])

        second = page.context.browser.new_page()
        second.goto(new_link)
        expect(second.locator("#text")).to_have_text(skipped)
        press(page, "2")
        press(second, "1")
        expect(second.locator("#error")).to_contain_text("answered meanwhile")
        page.click("#show-steps")
        expect(page.locator("#steps")).to_contain_text("senseshift timeline dataset=table dataset.path=labels.tsv")

    table = read_tsv(LABELS)
    assert answers() == ["river", "money", "shore", "unclear", "not_this_word", "shore", "money"]
    assert table["text"].tolist() == [*texts, skipped] and set(table["annotator"]) == {"ann"}
    assert set(table["drawn"][::2]) == {"random"}
    assert all(url.startswith(link.partition("#")[0]) for url in requested)


def test_any_script_fits_a_narrow_page_and_markup_stays_text(page, tiny_bert):  # noqa: F811
    from playwright.sync_api import expect

    texts = {"心": "𠮷田の心は" + "晴れず、" * 40, "عين": "شربنا من عين الماء (1905).", "bank": f"{MARKUP} bank"}
    pd.DataFrame({"lemma": list(texts), "text": list(texts.values())}).to_csv("open.tsv", sep="\t", index=False)
    page.set_viewport_size({"width": 420, "height": 800})
    with served(page, f"model.encoder={tiny_bert}"):
        for word, text in texts.items():
            page.select_option("#word", word)
            expect(page.locator("#text mark")).to_have_text(word)
            assert shown(page) == text
            expect(page.locator("#text")).to_have_css("direction", "rtl" if word == "عين" else "ltr")
            add_sense(page, MARKUP, text)
            assert page.evaluate("document.documentElement.scrollWidth") == 420
        press(page, "1")
        expect(page.locator(".legend")).to_have_text(MARKUP)
        expect(page.locator("img")).to_have_count(0)
    assert answers() == [MARKUP]
