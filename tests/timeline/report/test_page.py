from pathlib import Path

import pandas as pd

from senseshift import api
from senseshift.timeline.report import page


def test_a_page_has_the_words_that_moved_most_and_says_where_the_rest_are(project, monkeypatch):
    monkeypatch.setattr(page, "_ROOM", 1)
    moved = {"apple": 0, "bank": 10, "cell": 20}
    rows = [(word, "old", 1800) for word in moved for _ in range(20)]
    rows += [(word, "new" if n < count else "old", 1900) for word, count in moved.items() for n in range(20)]
    api.run("timeline", pd.DataFrame(rows, columns=["lemma", "sense", "year"]), "figures=2", "hydra.run.dir=out")
    assert sorted(file.stem for file in Path("out").glob("*.png")) == ["timeline_1_cell", "timeline_2_bank"]
    html = Path("out/report.html").read_text(encoding="utf-8")
    assert html.count("<img") == 1
    assert "The senses of cell" in html
    assert "<code>shares.tsv</code> has all 3" in html
    assert "Further figures lie beside this page" in html
    assert html.index("<td>cell</td><td>new</td>") < html.index("<td>bank</td><td>new</td>")
    assert "assume that every use is from another one" in html


def test_a_page_opens_with_its_findings_and_each_point_has_its_documents_and_uses(project):
    rows = [("w", "old", 1800 + n, f"<i>{n}", "an old w") for n in range(12) for _ in range(3)]
    rows += [("w", "<new>", 1900 + n, f"late{n}", "a <b>new</b> w") for n in range(12) for _ in range(3)]
    uses = pd.DataFrame(rows, columns=["lemma", "sense", "year", "document", "text"])
    run = api.run("timeline", uses, "periods=[1800-1899,1900-1999]")
    html = (run.folder / "report.html").read_text(encoding="utf-8")
    assert html.index("“&lt;new&gt;” was gained in 1900-1999") < html.index("<img")
    assert html.count('<label for="point-') == html.count('<div class="point">') == 4
    assert "36 of 36 uses, in 12 of 12 documents" in html
    assert "<bdi>&lt;i&gt;0</bdi> ×3" in html
    assert "a &lt;b&gt;new&lt;/b&gt; <mark>w</mark>" in html
    assert 'href="timeline_1_w.pdf"' in html
    assert (run.folder / "timeline_1_w.pdf").stat().st_size
