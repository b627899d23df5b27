"""Evidence for a synthetic corpus, in which station goes from rank to railway."""

import numpy as np
import pytest

from senseshift.change.evidence.gathering import gather_evidence
from senseshift.change.space import Space
from senseshift.corpus.selecting import open_periods
from senseshift.data.types import Usage, UsageSample
from tests.jobs import job

NO_VECTORS = [Space([], np.empty((0, 2)))] * 2
FILLERS = [f"{first}{second}o" for first in "bcdfghjklmnprstvwz" for second in "aeiulrnsmt"]


def book(number):
    """The first six books are early. In the later ones, railway and okay are everywhere, and one book has Adolphe."""
    rng = np.random.default_rng(number)
    is_late = number >= 6

    def sentence(*words):
        return " ".join([*rng.choice(FILLERS, 3), *["okay"] * is_late, *words, *rng.choice(FILLERS, 3)]) + "."

    lines = [sentence() for _ in range(300)]
    lines += [sentence("the", "station") for _ in range(12)]
    if is_late:
        lines += [sentence("railway") for _ in range(6)]
        lines += [sentence("Railway", "and", "station", "and") for _ in range(3)]
    else:
        lines += [sentence("humble", "station") for _ in range(3)]
    lines += [sentence("Adolphe", "station") for _ in range(25 * (number == 7))]
    return "\n".join(rng.permutation(lines))


@pytest.fixture
def periods_of(project, workspace):
    (project / "books").mkdir()
    for number in range(12):
        (project / "books" / f"{1800 + 10 * number}.txt").write_text(book(number))
    settings = ("experiment=change_best", "dataset=dated", "dataset.path=books")

    def opened(periods):
        return open_periods(job("change", workspace, *settings, periods).dataset.periods, workspace.cache)

    return opened


def texts(collocates):
    return [one.text for one in collocates]


def test_a_word_that_grew_with_the_target_leads_and_neither_a_fashion_nor_one_books_name_does(periods_of):
    periods = periods_of("dataset.periods=[1800-1859,1860-1919]")
    early, late = gather_evidence(["station"], periods, NO_VECTORS, 30, seed=1)[0].sides
    assert texts(early.collocates)[0] == "humble"
    assert texts(early.phrases)[0] == "humble station"
    assert (early.collocates[0].share, early.collocates[0].share_elsewhere) == (0.2, 0)
    assert "railway" in texts(late.collocates)[:2]
    assert not {"okay", "adolphe", "the"} & set(texts(late.collocates))
    assert (early.uses, early.documents, late.uses) == (90, 6, 115)
    assert len({example.usage.document for example in late.examples}) == 3
    for example in late.examples:
        assert "Railway" in [example.usage.text[start:end] for start, end in example.spans]


def test_a_search_parts_each_word_at_its_own_year(periods_of):
    whole = periods_of("dataset.periods=null")
    years = {"station": 1860, "the": 1820, "absent": 1820}
    station, the, absent = gather_evidence(list(years), whole, NO_VECTORS, 30, seed=1, split_years=years)
    assert [side.documents for side in station.sides] == [6, 6]
    assert [side.documents for side in the.sides] == [2, 10]
    assert "railway" in texts(station.sides[1].collocates)
    assert all(example.usage.year < 1820 for example in the.sides[0].examples)
    assert [(side.uses, side.examples) for side in absent.sides] == [(0, [])] * 2


def test_sampled_uses_get_evidence_too():
    def sample(name, neighbour):
        lines = [f"The {neighbour}, station {filler}." for filler in FILLERS[:6]]
        start = lines[0].index("station")
        uses = [Usage(f"{name}{at}", "station", line, start, start + 7) for at, line in enumerate(lines)]
        return UsageSample(name, tuple(uses))

    sides = gather_evidence(["station"], [sample("a", "Rank"), sample("b", "Railway")], NO_VECTORS, 0, seed=1)[0].sides
    assert [texts(side.collocates) for side in sides] == [["rank"], ["railway"]]
    assert sides[1].examples[0].spans == ((4, 11),)
