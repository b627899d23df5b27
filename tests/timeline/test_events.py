import numpy as np
import pandas as pd
import pytest

from senseshift.timeline.shares import shares_of
from tests.timeline.simulation import STRONG, WEAK, accuracy, counted, events, leaning_uses


def books(*documents):
    """Return the uses of one word, from each document's name, year, and counts of the senses old and new."""
    rows = [
        ("w", year // 50, sense, name, year)
        for name, year, *counts in documents
        for sense, count in zip(("old", "new"), counts, strict=True)
        for _ in range(count)
    ]
    return pd.DataFrame(rows, columns=["lemma", "period", "sense", "document", "year"])


def shelf(year, size, old, new):
    return [(f"{year}-{number}", year, old, new) for number in range(size)]


@pytest.mark.parametrize("concentration", [WEAK, STRONG])
@pytest.mark.parametrize("documents", [5, 20])
def test_intervals_cover_where_documents_lean(documents, concentration):
    shares = [[0.8, 0.2]] * 2
    found = accuracy(
        counted(leaning_uses(np.random.default_rng(0), shares, documents, concentration, 200)), [shares] * 200
    )
    assert found.coverage >= 0.92
    assert found.width <= 1.5


def test_books_that_lean_make_no_history():
    assert events(leaning_uses(np.random.default_rng(0), [[0.8, 0.2]] * 4, 10, STRONG, 100)).empty


def test_a_new_sense_is_found_and_dated():
    found = events(leaning_uses(np.random.default_rng(0), [[1, 0], [0.6, 0.4]], 20, STRONG, 40)).query("sense == '1'")
    assert len(found) >= 36
    assert set(found["event"]) == {"gained"}
    assert ((found["year_low"] <= 1850) & (found["year_high"] >= 1850)).mean() >= 0.9
    assert (found["q_value"] >= found["p_value"]).all()


@pytest.mark.parametrize(
    "documents",
    [
        [*shelf(1800, 6, 4, 0), *shelf(1900, 5, 4, 0), ("trains", 1900, 0, 300)],
        [*shelf(1800, 500, 5, 5), ("the last novel", 1920, 100, 0)],
        [*shelf(1800, 2000, 10, 0), *shelf(1800, 1, 9, 1), *shelf(1900, 1, 10, 0), ("odd", 1900, 0, 50)],
        [*shelf(1700, 200, 10, 0), *(("diary", year, 0, 20) for year in (1750, 1800, 1850, 1900))],
    ],
    ids=["one book has the sense", "a period is one book", "one of two books", "one diary spans periods"],
)
def test_a_single_document_makes_no_event(documents):
    assert events(books(*documents)).empty


def test_a_document_counts_once_in_each_of_its_periods():
    uses = books(("diary", 1800, 5, 0), ("diary", 1801, 5, 0), ("diary", 1900, 5, 5), ("novel", 1900, 3, 0))
    shares = shares_of(counted(uses), 10).query("sense == 'new'")
    assert shares[["documents", "sense_documents"]].values.tolist() == [[1, 0], [2, 1]]


def test_a_sense_that_was_labelled_long_before_it_took_off_rose_and_was_not_gained():
    uses = books(*shelf(1700, 20, 1, 0), *shelf(1762, 19, 1, 0), ("first", 1762, 0, 1), *shelf(1810, 20, 1, 0))
    uses = pd.concat([uses, books(*shelf(1860, 12, 0, 1), *shelf(1861, 8, 1, 0))])
    [rose] = events(uses).query("sense == 'new'").itertuples()
    assert (rose.event, rose.year, rose.year_low, rose.year_high) == ("rose", 1860, 1811, 1860)


def test_a_sense_can_be_gained_and_lost_again():
    uses = books(*shelf(1800, 30, 5, 0), *shelf(1860, 30, 2, 3), *shelf(1910, 30, 5, 0))
    found = events(uses).query("sense == 'new'")
    assert found[["event", "year", "year_low", "year_high"]].values.tolist() == [
        ["gained", 1860, 1801, 1860],
        ["lost", 1910, 1861, 1910],
    ]


def test_a_steady_drift_gets_a_wider_interval_than_a_step():
    rng, widths = np.random.default_rng(0), []
    for new in ([0.2] * 3 + [0.6] * 3, np.linspace(0.2, 0.6, 6)):
        found = events(leaning_uses(rng, [[1 - share, share] for share in new], 15, WEAK, 10)).query("event == 'rose'")
        widths.append((found["year_high"] - found["year_low"]).median())
    assert widths[1] > 2 * widths[0]


def test_a_sense_with_too_few_uses_is_not_gained_in_an_earlier_period_instead():
    early = [book for year in (1700, 1750, 1800) for book in shelf(year, 30, 1, 0)]
    assert events(books(*early, *shelf(1940, 9, 0, 1))).empty
    assert events(books(*early, *shelf(1940, 10, 0, 1)))["period"].tolist() == [1940 // 50] * 2
