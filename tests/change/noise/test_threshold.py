import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from senseshift.change.noise.contexts import DIM, WINDOW
from senseshift.change.report.task import TASK
from senseshift.change.thresholds import Scores
from senseshift.corpus import index as indexing
from senseshift.corpus.selecting import index_periods
from senseshift.task import Checks
from tests import samples
from tests.change.books import word
from tests.jobs import job, result

CORPUS = ("dataset=corpora", "dataset.old=old", "dataset.new=new", "dataset.format=tokenised")
MOVED = {word(topic, 0) for topic in range(4)}


def book(seed, is_later, has_change):
    """Synthetic, on 12 topics of 10 words. It ties `victor` to a topic of its own, and a few books overuse him."""
    rng, lines = np.random.default_rng(seed), []
    hero = int(rng.integers(12))
    for topic in rng.integers(12, size=150).tolist():
        words = [word(topic, n) for n in range(10)]
        if is_later and has_change and topic < 4:
            words[0] = word((topic + 1) % 4, 0)
        line = [*rng.choice(words, 8), *["victor"] * (topic == hero) * (10 if seed % 12 == 0 else 1)]
        line += ["telegram"] * (is_later and has_change and rng.random() < 0.05)
        line += ["hapax"] * (seed % 12 < 2 and topic == hero) + ["adolphe"] * (seed == 3)
        lines.append(" ".join(rng.permutation(line)))
    return "\n".join(lines) + "\n"


@pytest.fixture
def write(project):
    def books(has_change=True, joined=False):
        for is_later, name in enumerate(("old", "new")):
            (project / name).mkdir()
            texts = [book(12 * is_later + number, is_later, has_change) for number in range(12)]
            for number, text in enumerate(["".join(texts)] if joined else texts):
                (project / name / f"{name}{number}.txt").write_text(text)

    return books


def changed(found):
    return set(found.scores["word"][found.scores["changed"] == 1])


def reported(found, folder, capsys):
    TASK.write(found, Checks({}, ()), {}, "", folder)
    TASK.summarise(found).show()
    return " ".join(capsys.readouterr().out.split()), (folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("joined", [False, True])
@pytest.mark.parametrize("model", ["experiment=change_best", "model=collocation"])
def test_words_that_moved_lead_and_a_name_is_no_change(model, joined, write, workspace):
    write(joined=joined)
    found = result("change", workspace, *CORPUS, model)
    assert set(found.discoveries["word"][:4]) == MOVED
    assert changed(found) >= MOVED
    assert found.scores.set_index("word").loc["victor", "reason"] == "within noise"
    assert found.tags["threshold_test"] == ("passages" if joined else "works")


@pytest.mark.parametrize("joined", [False, True])
def test_without_change_no_word_is_flagged_and_the_run_says_so(joined, write, workspace, tmp_path, capsys):
    write(has_change=False, joined=joined)
    found = result("change", workspace, *CORPUS, "model=collocation")
    assert not changed(found)
    terminal, page = reported(found, tmp_path, capsys)
    assert terminal.startswith("From old to new, no word changed")
    assert '<p class="lead">From old to new, no word changed' in page
    assert ("too lenient" in terminal) == joined


def test_a_threshold_changes_no_score(write, workspace):
    write()
    tested, relative = (
        result("change", workspace, *CORPUS, "model=collocation", f"threshold={rule}").scores
        for rule in ("above_noise", "mean_std")
    )
    assert tested[["word", "score"]].equals(relative[["word", "score"]])
    assert (tested["changed"] == ((tested["q_value"] <= 0.05) & (tested["size"] >= 1))).all()


def test_a_word_in_too_few_documents_is_not_changed_and_its_row_says_why(write, workspace):
    write()
    row = result("change", workspace, *CORPUS, "model=collocation").scores.set_index("word").loc["hapax"]
    assert row[["changed", "reason", "documents_old", "documents_new"]].tolist() == [0, "too few documents", 2, 2]
    assert pd.isna(row["p_value"])


def test_a_change_must_also_stand_out_in_size(write, workspace):
    write()
    scores = result("change", workspace, *CORPUS, "model=collocation", "threshold.k=1000").scores.set_index("word")
    assert set(scores["reason"][list(MOVED)]) == {"small change"}


def test_a_shuffle_is_tested_anew_and_sized_as_the_real_run(write, workspace):
    write()
    found = result("change", workspace, *CORPUS, "model=collocation", "control=shuffled")
    real = result("change", workspace, *CORPUS, "model=collocation")
    assert found.metrics["false_alarm_rate"] == 0
    assert found.scores["q_value"].min() > 0.05
    assert vars(found.threshold.effect)["_centres"].tolist() == vars(real.threshold.effect)["_centres"].tolist()


def test_the_model_and_the_test_share_their_work(write, workspace):
    write()
    model = job("change", workspace, *CORPUS, "model=contexts").model
    assert (model.dim, model.window) == (DIM, WINDOW)


def test_threads_change_nothing(write, workspace, tmp_path):
    write()
    other = replace(workspace, threads=2, cache=replace(workspace.cache, root=tmp_path / "other"))
    one, two = (result("change", place, *CORPUS, "model=contexts").scores for place in (workspace, other))
    assert one.set_index("word")["score"].to_dict() == pytest.approx(two.set_index("word")["score"].to_dict(), abs=1e-4)


def test_where_no_test_is_possible_mean_std_stands_in_and_says_so(project, workspace, tmp_path, capsys):
    (project / "old.txt").write_text("a b a c a b\n" * 9)
    (project / "new.txt").write_text("a c c b b c\n" * 9)
    found, paper = (
        result("change", workspace, *samples.CHANGE[:3], "model=collocation", f"threshold={rule}")
        for rule in ("above_noise", "mean_std")
    )
    assert found.scores.equals(paper.scores)
    assert reported(found, tmp_path, capsys)[0].startswith("The data allows no test, so mean_std stands in: it marks")


@pytest.mark.parametrize(("joined", "units"), [(False, "works"), (True, "passages")])
def test_a_contextual_model_is_tested_on_its_own_uses(joined, units, project, workspace, tiny_bert):
    for period, name in enumerate(("old", "new")):
        (project / name).mkdir()
        for number in range(1 if joined else 10):
            lines = samples.sentences(period, 600 if joined else 60, number)
            (project / name / f"{number}.txt").write_text("\n".join(lines))
    settings = ("model=contextual", f"model.encoder={tiny_bert}", "dataset.targets=[bank,mouse,otter,goat]")
    found = result("change", workspace, *CORPUS, *settings)
    # This random encoder hardly tells bank's two topics apart.
    verdicts = found.scores.set_index("word")["verdict"]
    assert verdicts[["mouse", "bank", "goat"]].tolist() == ["changed", "small change", "no clear evidence"]
    assert found.tags == {"threshold_population": "ordinary words", "threshold_test": units}
    dealt = result("change", workspace, *CORPUS, *settings, "control=shuffled").scores
    assert dealt["p_value"].median(skipna=False) > 0.05


def test_new_and_vanished_words_are_listed_with_evidence(write, workspace, tmp_path, capsys):
    write()
    found = result("change", workspace, *CORPUS, "model=collocation")
    words = found.turnover.set_index("word")
    assert words["event"].to_dict() == {"telegram": "appeared", "adolphe": "vanished"}
    assert words.loc["adolphe", ["count_old", "count_new", "documents_old"]].tolist() == [150, 0, 1]
    assert words.loc["telegram", "q_value"] < 0.05 < words.loc["adolphe", "q_value"]
    terminal, page = reported(found, tmp_path, capsys)
    assert "<mark>telegram</mark>" in page
    assert "New words: telegram." in terminal
    assert (tmp_path / "turnover.tsv").exists()


def test_the_page_opens_with_changed_words_and_each_listed_word_has_evidence(write, workspace, tmp_path, capsys):
    write()
    terminal, page = reported(result("change", workspace, *CORPUS, "model=collocation"), tmp_path, capsys)
    assert re.search(r"old docs new docs ─+ t[a-d]wa \S+ \S+ changed \d+ \d+ 1\d 1\d", terminal)
    assert re.findall("<h2.*?>(.*?)<", page)[:4] == ["Changed words", "New and vanished words", "Evidence", "Method"]
    links = re.findall('<td><a href="#(.*?)"', page)
    assert len(links) == 52
    assert links == re.findall('class="card" id="(.*?)"', page)


def test_evidence_and_frequency_cover_every_period(project, workspace, tmp_path, capsys):
    (project / "dated").mkdir()
    for seed, (year, period) in enumerate(((1800, 0), (1850, 0), (1900, 1))):
        (project / "dated" / f"{year}.txt").write_text("\n".join(samples.sentences(period, seed=seed)))
    dated = ("dataset=dated", "dataset.path=dated", "dataset.periods=[1800,1850,1900]", "dataset.targets=[bank]")
    found = result("change", workspace, *dated, "experiment=change_best")
    sides = found.evidence[0].sides
    assert [{one.usage.year for one in side.examples} for side in sides] == [{1800}, {1850}, {1900}]
    assert [side.per_million for side in sides] == pytest.approx([side.uses / 4800 * 1e6 for side in sides])
    assert found.scores.set_index("word").loc["bank", "moved_in"] == "1900"
    card = reported(found, tmp_path, capsys)[1].split('class="card"')[1]
    assert (card.count("<h4>"), card.count("<rect")) == (3, 3)


def test_documents_are_counted_across_blocks(write, workspace, monkeypatch):
    write()
    monkeypatch.setattr(indexing, "_TOKENS_IN_BLOCK", 500)
    old = index_periods(job("change", workspace, *CORPUS).dataset.periods, workspace.cache)[0]
    assert old.document_frequencies[[word(5, 5), "hapax", "adolphe"]].tolist() == [12, 2, 1]


def test_a_deal_that_allows_no_test_flags_nothing(write, workspace):
    write()
    found = result("change", workspace, *CORPUS, "model=collocation")
    table = found.scores.set_index("word").assign(distance=1.0, is_frequent=True)
    assert not found.threshold.decide(Scores(table, False, 1, None))["changed"].any()


def test_distances_below_zero_can_be_calibrated(write, workspace):
    write()
    found = result("change", workspace, *CORPUS, "experiment=change_best", "threshold=calibrated")
    assert found.scores["distance"].min() < 0
    assert set(found.scores.dropna(subset="p_value").nsmallest(5, "p_value")["word"]) >= MOVED


def test_copies_of_documents_count_once(write, project, workspace):
    write(has_change=False)
    plain = result("change", workspace, *CORPUS, "model=collocation").scores.set_index("word")["p_value"]
    for file in [*project.glob("old/*"), *project.glob("new/*")]:
        file.with_stem(f"z{file.stem}").write_text(file.read_text())
    copied = result("change", workspace, *CORPUS, "model=collocation").scores.set_index("word")["p_value"]
    assert copied[plain.index].to_numpy() == pytest.approx(plain.to_numpy(), nan_ok=True)


@pytest.mark.parametrize("form", ["one line", "a book and four notes"])
def test_one_long_text_is_cut_into_passages(form, write, project, workspace):
    write(joined=True)
    for file in [*project.glob("old/*"), *project.glob("new/*")]:
        if form == "one line":
            file.write_text(" ".join(file.read_text().split()[:9000]))
        for number in range(4 * (form != "one line")):
            file.with_stem(f"note{number}").write_text(f"{word(number, 1)} {word(number, 2)}")
    found = result("change", workspace, *CORPUS, "experiment=change_best")
    if form == "one line":
        assert found.tags["threshold_test"] == "passages"
        assert changed(found) >= MOVED
    else:
        assert found.too_few_works
        assert not changed(found)


def test_a_word_of_neighbouring_documents_that_were_pooled_is_too_concentrated(project, workspace):
    for period, name in enumerate(("old", "new")):
        (project / name).mkdir()
        for number in range(160):
            lines = [*samples.sentences(period, 3, number), *["strike cow strike"] * (number < 6)]
            (project / name / f"{number:03}.txt").write_text("\n".join(lines))
    row = result("change", workspace, *CORPUS, "model=collocation").scores.set_index("word").loc["strike"]
    assert row[["documents_old", "reason"]].tolist() == [6, "too concentrated"]


def test_a_lone_target_that_is_new_in_few_documents_is_found(write, project, workspace):
    write()
    for file in [*sorted(project.glob("old/*"))[6:], *sorted(project.glob("new/*"))[6:]]:
        file.unlink()
    found = result("change", workspace, *CORPUS, "model=collocation", "dataset.targets=[telegram]", "min_uses=20")
    assert found.turnover.set_index("word").loc["telegram", "q_value"] < 0.05
    assert found.evidence[0].word == "telegram"
