from pathlib import Path

import pandas as pd

from senseshift import api
from senseshift.report.timeline import page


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
