import logging

import matplotlib
import pytest

from senseshift.report.render.figures import drawable, saved_figure


@pytest.mark.filterwarnings("error")
def test_japanese_greek_and_dollars_are_drawn_quietly_whatever_the_users_style(tmp_path, caplog):
    caplog.set_level(logging.INFO, "fontTools")
    with matplotlib.rc_context({"text.usetex": True, "font.family": "serif"}):
        with saved_figure(tmp_path / "f", 3, 1) as figure:
            figure.text(0, 0.5, drawable(r"心 ᾠδή $\nosuch$ 한"))
        assert matplotlib.rcParams["font.family"] == ["serif"]
    assert caplog.messages == []
    pdf = (tmp_path / "f.pdf").read_bytes()
    assert b"IPAexGothic" in pdf
    assert b"LastResort" not in pdf
    assert b"/Type3" not in pdf
    assert (tmp_path / "f.png").read_bytes().startswith(b"\x89PNG")


def test_labels_are_one_short_line_of_letters_that_the_fonts_have():
    assert drawable("物語\tᾠδή") == "物語 ᾠδή"
    assert drawable("한국_nn") == "[HanGug]_nn"
    assert drawable("abcdefghij", 6) == "abc…ij"
