import pandas as pd
import pytest

from senseshift import api
from senseshift.data.labels.origin import TAGGED_COLUMNS
from senseshift.errors import InputError
from senseshift.report.tsv import read_tsv
from tests import documented_files, samples
from tests.jobs import job, result

TABLE = ("dataset=table", "dataset.path=uses.tsv")
CORPUS = samples.CHANGE[:3]
#: A random encoder knows a topic only by its words.
BY_WORDS = ("model.layer=0", "model.context=10", "clustering.cut=1")


@pytest.fixture
def induce(workspace, tiny_bert, project):
    return lambda *overrides: result("induce", workspace, f"model.encoder={tiny_bert}", *overrides)


def rewrite(change):
    change(pd.read_csv("uses.tsv", sep="\t")).to_csv("uses.tsv", sep="\t", index=False)


def test_senses_beat_the_baseline_and_show_which_word_changed(induce):
    found = induce(*TABLE, *BY_WORDS, "dataset.periods=[1800-1899,1900-1999]")
    assert found.metrics["ari"] > 0.3
    assert found.metrics["one_cluster_ari"] == 0
    assert found.scores["word"].tolist() == ["bank", "mouse"]


@pytest.mark.parametrize("dataset", [TABLE, CORPUS, ("dataset=wug", "dataset.path=dwug_en")], ids=lambda one: one[0])
def test_a_word_alone_gets_the_senses_that_it_gets_in_a_list(dataset, induce, project, capsys):
    documented_files.write_all(project)
    alone = induce(*dataset, "dataset.targets=[mouse]", "max_uses=40").tables()["senses"]
    capsys.readouterr()
    listed = induce(*dataset, "dataset.targets=[bank,mouse]", "max_uses=40").tables()["senses"]
    pd.testing.assert_frame_equal(listed[listed["lemma"] == "mouse"].reset_index(drop=True), alone)
    assert capsys.readouterr().err.count("Encoding") == 1


def test_vectors_are_shared_with_change(induce, workspace, tiny_bert, capsys):
    corpus = (*CORPUS, "dataset.targets=[bank]")
    result("change", workspace, *corpus, "model=contextual", f"model.encoder={tiny_bert}", "threshold=median")
    assert "Encoding" in capsys.readouterr().err
    induce(*corpus)
    assert "Encoding" not in capsys.readouterr().err


def test_the_sample_is_even_over_periods_and_documents(induce, project):
    (project / "books").mkdir()
    for name, count in {"1800_long": 300, "1801_short": 10, "1802_short": 10, "1990_late": 40}.items():
        text = "\n".join(f"{line} boat bank." for line in samples.sentences(0, count, seed=int(name[:4])))
        (project / "books" / f"{name}.txt").write_text(text)
    found = induce("dataset=dated", "dataset.path=books", "dataset.targets=[boat bank,boat]", "max_uses=30")
    uses = found.tables()["senses"]
    assert uses["id"].is_unique
    sizes = uses[uses["target"] == "boat bank"].groupby(["period", "year"]).size().to_dict()
    assert sizes == {**{("1800-1824", year): 5 for year in (1800, 1801, 1802)}, ("1975-1990", 1990): 15}


def test_a_table_needs_neither_senses_nor_years_and_keeps_its_ids(induce):
    rewrite(lambda table: table.drop(columns=["sense", "year"]))
    found = induce(*TABLE)
    assert {"ari", "score_mean"}.isdisjoint(found.metrics)
    assert set(found.tables()["senses"]["id"]) == {use.id for use in samples.usages()}


def test_a_programs_senses_are_no_gold(induce):
    rewrite(lambda table: table.assign(run="induced"))
    assert "ari" not in induce(*TABLE).metrics


def test_a_rare_word_keeps_its_rows_without_a_sense(induce):
    rewrite(lambda table: table[:47])
    found = induce(*TABLE)
    assert found.metrics["coverage"] == 0.5
    assert found.tables()["senses"].query("lemma == 'mouse'")["sense"].isna().tolist() == [True, True]


def test_assign_all_gives_every_row_a_sense_and_keeps_the_senses_of_the_sample(induce):
    # The table gets a word with two uses, a row that was pasted twice, and a word that is in no period.
    late = {"id": "late", "lemma": "rat", "year": 1999}
    rewrite(lambda table: pd.concat([table[:47], table[:1].assign(id="copy"), table[50:51].assign(**late)]))
    settings = *TABLE, *BY_WORDS, "max_uses=24", "dataset.periods=[1800-1899,1900-1979]"
    sample = induce(*settings).tables()["senses"].set_index("id")["sense"].dropna()
    found = induce(*settings, "assign_all=true")
    every = found.tables()["senses"].set_index("id")
    assert sorted(every.index) == sorted(pd.read_csv("uses.tsv", sep="\t", dtype=str)["id"])
    assert every["sense"].notna().all()
    assert sample.nunique() > 1
    assert every["sense"][sample.index].str[0].equals(sample.str[0])
    assert every["period"]["copy"] == ""
    assert found.metrics["unassigned_share"] == 0


def test_assign_all_covers_a_usage_graph(induce, project):
    documented_files.write_all(project)
    graph = "dataset=wug", "dataset.path=dwug_en"
    every = induce(*graph, "max_uses=6", "assign_all=true").tables()["senses"]
    assert every["sense"].notna().all()
    assert sorted(every["id"]) == sorted(induce(*graph).tables()["senses"]["id"])


def test_absent_or_unnamed_targets_are_refused_before_encoding(workspace, project, tiny_bert):
    settings = *CORPUS, f"model.encoder={tiny_bert}"
    assert "Did you mean bank?" in job("induce", workspace, *settings, "dataset.targets=[bnak]").check(workspace).fault
    with pytest.raises(InputError, match="Name the words"):
        job("induce", workspace, *settings).check(workspace)


def test_senses_are_plotted_and_once_renamed_train_a_model(senseshift, tiny_bert):
    run = api.run("induce", *TABLE, {"model.encoder": tiny_bert})
    assert read_tsv(run.folder / "senses.tsv").columns.tolist() == [*TAGGED_COLUMNS, "line", "author", "title", "unit"]
    timeline = api.run("timeline", "dataset=table", {"dataset.path": run.folder / "senses.tsv"})
    assert "induced" in (timeline.folder / "report.html").read_text()
    assert timeline.metrics["uses"] == run.table("inventory")["uses"].sum()

    sheet = pd.read_excel(run.folder / "senses.xlsx")
    assert (sheet["left"] + sheet["target"] + sheet["right"]).equals(sheet["text"])
    sheet["sense"] = sheet["sense"].replace({r"^1\..*": "main", r"^\d.*": "other"}, regex=True)
    sheet.to_excel("corrected.xlsx", index=False)
    trained = api.run("wsd", "model=ngram", "dataset=table", "dataset.path=corrected.xlsx", "protocol.folds=3")
    assert set(trained.table("predictions")["predicted"]) == {"main", "other"}
