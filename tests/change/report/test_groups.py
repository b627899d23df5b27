"""With dataset.by, nothing that a reader sees speaks of time."""

import re

import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from senseshift.change.report.task import TASK
from tests import samples
from tests.change.report.test_page import page_text
from tests.jobs import job

TIME = r"\b(old|older|new|newer|appear\w*|vanish\w*|over time|change[ds]|earlier|later)\b"


@pytest.mark.parametrize(("books", "threshold"), [(10, "above_noise"), (3, "above_noise"), (6, "mean_std")])
def test_groups_are_named_and_never_old_or_new(books, threshold, project, workspace, tmp_path, capsys, monkeypatch):
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, path, **_: (figures.append(figure), path.touch()))
    (project / "books").mkdir()
    rows = ["file\tgenre"]
    for group, (genre, own_word) in enumerate((("letter", "dear"), ("sermon", "amen"))):
        for number in range(books):
            lines = [*samples.sentences(group, 100, number), *[f"{own_word} cow"] * 12]
            (project / "books" / f"{genre}{number}.txt").write_text(".\n".join(lines))
            rows.append(f"{genre}{number}.txt\t{genre}")
    (project / "books.tsv").write_text("\n".join(rows))
    dataset = ("dataset=dated", "dataset.path=books", "dataset.metadata=books.tsv", "dataset.by=genre")
    built = job("change", workspace, "experiment=change_best", f"threshold={threshold}", *dataset)
    found = built.execute(workspace)
    TASK.write(found, built.check(workspace), {}, "", tmp_path)
    TASK.summarise(found).show()

    terminal = capsys.readouterr().out
    page = page_text(tmp_path)
    figure = " ".join(text.get_text() for text in figures[0].findobj(Text))
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    search_box = re.search('id="vocabulary">(.*?)</script>', html)[1]
    for text in (terminal, page, figure, search_box):
        assert not re.findall(f".{{0,40}}{TIME}", text, re.IGNORECASE)
        assert "letter" in text
    assert "Words of sermon that letter all but lacks" in page
    assert "uses in letter uses in sermon" in page
    if books < 5:
        assert "there are too few works to tell" in terminal
        assert "bank too few works to tell" in page
    else:
        assert "bank differs" in page
