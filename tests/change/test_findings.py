import numpy as np
import pandas as pd

from senseshift.change.findings import candidates_among, has_digits
from tests.change.books import book, write_dated
from tests.jobs import job, result

PERIODS = "dataset.periods=[1800-1849,1850-1899]"


def books(count=12, lines=150):
    """Synthetic: in the later half, tawa and tgwa change places, and so do tbwa and thwa."""
    rng = np.random.default_rng(0)
    years = [*range(1800, 1800 + count), *range(1850, 1850 + count)]
    return [(year, book(rng, (0, 1) if year >= 1850 else (), lines)) for year in years]


def test_every_word_has_a_verdict_and_numbers_are_no_discoveries(project, workspace):
    texts = [(year, [line.replace("tbwa", "1848").replace("thwa", "30th") for line in own]) for year, own in books()]
    for number, (_, lines) in enumerate(texts):
        lines += [lines[place].replace(" ", " car ", 1) for place in range(1 if number < 12 else 5)]
        lines += ["adolphe tcwb"] * 40 * (number in (0, 12)) + ["hapax"] * (number == 0)
    found = result("change", workspace, *write_dated(project, texts), PERIODS, "dataset.targets=[30th,absent]")
    verdicts = found.vocabulary.set_index("word")["verdict"]
    assert len(verdicts) == 124
    assert verdicts[["tawa", "30th", "1848"]].tolist() == ["changed", "changed", "has digits"]
    assert set(verdicts[["car", "hapax", "absent"]]) == {"too few uses to tell"}
    assert verdicts["adolphe"] == "too few works to tell"
    assert verdicts.value_counts().index[0] == "no clear evidence"
    assert set(found.candidates[:3]) == {"tawa", "tgwa", "30th"}
    assert len(found.candidates) == 100
    assert "1848" not in {*found.discoveries["word"], *found.candidates}


def test_three_works_a_side_flag_nothing_unless_the_threshold_is_no_test(project, workspace):
    settings = (*write_dated(project, books(count=3, lines=400)), PERIODS)

    def labelled(rule):
        built = job("change", workspace, *settings, f"threshold={rule}")
        return built.label(built.find_words(workspace), workspace).table

    for rule in ("above_noise", "calibrated"):
        table = labelled(rule)
        assert set(table["score"].nlargest(4).index) == {"tawa", "tgwa", "tbwa", "thwa"}
        assert not table["changed"].any()
        assert set(table["reason"]) == {"too few works to tell"}
    assert labelled("mean_std")["changed"]["tawa"]


def test_groups_are_compared_and_not_dated(project, workspace):
    settings = write_dated(project, books(), genre=["verse"] * 12 + ["prose"] * 12)
    found = result("change", workspace, *settings, "dataset.by=genre", "dataset.periods=[verse,prose]")
    assert (found.by, found.periods, found.drift) == ("genre", ("verse", "prose"), None)
    assert found.scores.set_index("word")["verdict"]["tawa"] == "changed"
    assert "year" not in found.scores


def test_a_homographs_number_is_no_digit():
    assert has_digits(pd.Index(["dico#2", "b52", "1st", "bank"]), ["1st"]).tolist() == [False, True, False, False]


def test_near_misses_follow_the_changed_words_by_their_p_values():
    rows = [("a", 1, 2, 0.001), ("thier", 1, 1.5, 0.001), ("name", 0, 9, 0.5), ("b", 0, 3, 0.01), ("tiny", 0, 0.5, 0)]
    discoveries = pd.DataFrame(rows, columns=["word", "changed", "size", "p_value"])
    assert candidates_among(discoveries, 1, {"thier"}) == ("a", "b", "name", "tiny")


def test_a_changed_word_with_few_uses_is_a_candidate_only_if_it_is_a_target(project, workspace):
    found = result(
        "change", workspace, *write_dated(project, books()), PERIODS, "dataset.targets=[tawa]", "min_uses=9999"
    )
    assert found.scores.set_index("word")["changed"][["tawa", "tgwa"]].tolist() == [1, 1]
    assert found.candidates == ("tawa",)
