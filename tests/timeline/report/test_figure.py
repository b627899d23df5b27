import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from senseshift.report.render.periods import readable_periods
from senseshift.timeline.report.figure import draw_timeline


def test_periods_name_their_era_once_one_is_before_the_common_one():
    names = ["-400 to -201", "-100 to 99", "-44", "100-299", "late"]
    assert list(readable_periods(names).values()) == ["400–201 BCE", "100 BCE–99 CE", "44 BCE", "100–299 CE", "late"]
    assert readable_periods(["1800-1899", "2"]) == {"1800-1899": "1800-1899", "2": "2"}


@pytest.mark.parametrize("senses", [6, 33])
def test_the_gained_sense_is_shown_and_no_label_is_cut_off(senses, tmp_path, monkeypatch):
    names = [f"{n} ὁ κόσμος καὶ ἡ τάξις, 世界と宇宙の秩序" for n in range(senses - 1)] + ["rarest"]
    rows = [
        (period, name, senses - n, 600, (senses - n) / 600, 0, 0.1, 0)
        for period in ("-400 to -201", "0-199")
        for n, name in enumerate(names)
    ]
    shares = pd.DataFrame(rows, columns=["period", "sense", "count", "uses", "share", "low", "high", "too_few"])
    shares = shares.assign(raw_share=shares["share"], documents=4, withheld=0)
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda self, *_, **__: figures.append(self))
    draw_timeline("κόσμος", {"": shares}, tmp_path / "figure", {"rarest": "(gained 0–199 CE)"})
    texts = {text.get_text() for text in figures[0].findobj(Text)}
    assert {"rarest\n(gained 0–199 CE)", "400–201 BCE\n600 uses\n4 documents"} <= texts
    drawn, (width, height) = figures[0].get_tightbbox(), figures[0].get_size_inches()
    assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) >= 0


def test_empty_periods_take_no_room_and_thin_ones_are_marked(tmp_path, monkeypatch):
    shares = pd.DataFrame(
        {"period": ["1800", "1850", "1900", "1920"], "uses": [50, 0, 50, 50], "documents": [5, 0, 5, 1]}
    )
    shares = shares.assign(
        sense="a", count=shares["uses"], share=1.0, raw_share=1.0, low=0.5, high=1, too_few=0, withheld=0
    )
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda self, *_, **__: figures.append(self))
    places = draw_timeline("w", {"": shares}, tmp_path / "figure")
    assert [place.period for place in places] == ["1800", "1900", "1920"]
    assert places[1].x - places[0].x == pytest.approx(places[2].x - places[1].x)
    [hollow] = [line for line in figures[0].axes[0].lines if line.get_markerfacecolor() == "white"]
    assert hollow.get_xdata().tolist() == [2]
    assert "1920\n50 uses\n1 document" in {text.get_text() for text in figures[0].findobj(Text)}
