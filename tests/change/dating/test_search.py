import numpy as np
import pytest

from senseshift.change.dating.search import _best_cuts
from senseshift.change.report.task import TASK
from senseshift.errors import InputError
from senseshift.task import Checks
from tests.change.books import book, word, write_dated
from tests.jobs import job, result

#: The year from which each topic's first word has changed places with another's.
STARTS = {0: 1824, 1: 1856}
YEARS = {word(topic + step, 0): year for topic, year in STARTS.items() for step in (0, 6)}


def books(years=range(1800, 1880, 2), starts=STARTS, lines=100):
    rng = np.random.default_rng(0)
    return [(year, book(rng, [topic for topic in starts if year >= starts[topic]], lines)) for year in years]


def changed(found):
    return found.scores[found.scores["changed"] == 1].set_index("word")


def test_without_periods_each_word_is_found_at_its_own_year(project, workspace):
    texts = books()
    texts[0][1].append("tcwb hapax tcwc")
    settings = (*write_dated(project, texts), "dataset.targets=[hapax]")
    (project / "books/undated.txt").write_text("tawa tbwb")
    found = result("change", workspace, *settings)
    words = changed(found)
    assert set(found.candidates[:4]) == set(YEARS)
    assert (str(found.searched), found.periods) == ("1800-1878", ("before", "after"))
    for name, year in YEARS.items():
        row = words.loc[name]
        assert year - 1 <= row["year"] <= year <= row["year_high"] <= row["year_low"] + 8
        uses = [(own >= year, " ".join(lines).split().count(name)) for own, lines in texts]
        assert row["count_new"] == sum(count for is_later, count in uses if is_later)
        assert row["count_old"] == sum(count for is_later, count in uses if not is_later)
        curve = found.drift[found.drift["word"] == name]
        assert curve["drift"][curve["last_year"] < year].max() < 0.5 < curve["drift"][curve["first_year"] >= year].min()
        before, after = next(one.sides for one in found.evidence if one.word == name)
        assert max(one.usage.year for one in before.examples) < year <= min(one.usage.year for one in after.examples)
    assert set(found.scores.dropna(subset="year")["word"]) == set(words.index)
    assert found.scores.iloc[-1][["word", "verdict", "count_old"]].tolist() == ["hapax", "too few uses to tell", 1]
    TASK.write(found, Checks({}, ()), {}, "", project)
    assert (project / "drift.tsv").read_text().startswith("word\tfirst_year\tlast_year\tdrift")

    shuffled = result("change", workspace, *settings, "control=shuffled")
    assert shuffled.metrics["false_alarm_rate"] == 0


def test_with_periods_the_changed_words_are_dated_within_them(project, workspace):
    settings = (*write_dated(project, books()), "dataset.periods=[1800-1839,1840-1879]")
    words = changed(result("change", workspace, *settings))
    assert words["year"][list(YEARS)].tolist() == pytest.approx(list(YEARS.values()), abs=1)
    assert words["documents_old"].max() == 20


def test_the_habits_of_authors_with_neighbouring_works_are_no_change(project, workspace):
    rng = np.random.default_rng(0)
    habits = [np.flatnonzero(rng.random(6) < 0.3) for _ in range(12)]
    texts = [(1800 + number, book(rng, habits[number // 5], 60)) for number in range(60)]
    settings = write_dated(project, texts, author=[word(number // 5, 1) for number in range(60)])

    def flagged(*more):
        built = job("change", workspace, *settings, *more)
        return built.label(built.find_words(workspace), workspace).table["changed"].sum()

    assert flagged() == 0 < flagged("dataset.unit=work")


def test_many_short_documents_in_three_years_are_searched(project, workspace):
    texts = books(np.repeat([1800, 1801, 1802], 500), {0: 1802}, lines=2)
    (project / "notes.tsv").write_text("date\ttext\n" + "".join(f"{year}\t{'. '.join(two)}\n" for year, two in texts))
    found = result("change", workspace, "experiment=change_best", "dataset=dated", "dataset.path=notes.tsv")
    assert changed(found).loc["tawa", ["year", "year_low", "year_high"]].tolist() == [1802] * 3


@pytest.mark.parametrize("more", [(), ("control.year=1850", "dataset.periods=[1800-1839,1840-1879]")])
def test_change_is_planted_at_a_year_and_its_dating_measured(more, project, workspace):
    settings = (*write_dated(project, books(starts={})), "control=planted", "control.words=10", "control.rates=[0.8]")
    found = result("change", workspace, *settings, *more)
    years = set(found.gold.years.values())
    assert years == {1850} if more else len(years) > 1
    assert 1816 <= min(years) <= max(years) <= 1864
    assert found.metrics["recall"] >= 0.8
    assert found.metrics["year_error"] == 0
    assert found.metrics["year_coverage"] >= 0.8


def test_few_works_are_ranked_and_none_is_flagged(project, workspace):
    found = result("change", workspace, *write_dated(project, books([1800, 1810, 1820, 1830, 1840, 1850], lines=300)))
    assert found.too_few_works
    assert set(found.scores["word"][:2]) == {"tawa", "tgwa"}
    assert set(found.scores["verdict"]) == {"too few works to tell"}


@pytest.mark.parametrize(
    ("years", "setting", "cause"),
    [
        ([1800, 1810, 1820, 1830], "model=sgns", "use experiment=change_best"),
        ([1800] * 6, "seed=1", "years cannot be searched"),
        ([1800, 1810, 1820], "seed=1", "years cannot be searched"),
    ],
)
def test_what_cannot_be_searched_is_refused(years, setting, cause, project, workspace):
    with pytest.raises(InputError, match=cause):
        job("change", workspace, *write_dated(project, books(years, lines=5)), setting).check(workspace)


def test_of_cuts_with_no_use_between_them_the_last_is_taken_whatever_the_rounding():
    is_after = np.arange(8) >= np.array([[2], [3], [4], [6]])
    uses = np.array([[9, 9, 0, 0, 9, 9, 9, 9]] * 2, np.float32)
    distances = np.array([[3.000001, 3, 3, 1], [3, 3.000001, 3, 4]], np.float32)
    assert _best_cuts(distances, uses, is_after, 5).tolist() == [2, 3]
