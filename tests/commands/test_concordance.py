from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from senseshift import api
from senseshift.data.readers.table import read_usages
from tests.data.saving import write

COLUMNS = [
    "id",
    "lemma",
    "sense",
    "target",
    "start",
    "end",
    "text",
    "left",
    "right",
    "document",
    "line",
    "year",
    "period",
]
DATED = ("dataset=dated", "dataset.path=texts", "dataset.targets=[bank,river bank]")
PERIODS = "dataset.periods=[1800-1899,1900-1999]"


@pytest.fixture
def texts(project):
    write(project / "texts/1850_long.txt", "".join(f"On day {day}, the River Bank was wet.\n" for day in range(30)))
    write(project / "texts/1860_short.txt", '=SUM(1) _x000D_ _x005F_ "at"\x0b\x07 the\tbank!\n')
    write(project / "texts/1950.txt", "".join(f"- The bank lent {sum} pounds.\n" for sum in range(12)))


def test_a_sample_is_spread_over_documents_and_follows_the_seed(texts):
    table = api.concordance(*DATED, PERIODS, sample=2)
    assert list(table)[: len(COLUMNS) + 2] == [*COLUMNS, "author", "title"]
    assert table.groupby(["lemma", "period"])["document"].agg(list).to_dict() == {
        ("bank", "1800-1899"): ["1850_long.txt", "1860_short.txt"],
        ("bank", "1900-1999"): ["1950.txt"] * 2,
        ("river bank", "1800-1899"): ["1850_long.txt"] * 2,
    }
    assert (table["left"] + table["target"] + table["right"]).equals(table["text"])
    last = table.iloc[-1]
    assert last["text"] == f"On day {last['line'] - 1}, the River Bank was wet."
    assert table.equals(api.concordance(*DATED, PERIODS, sample=2))
    assert not table.equals(api.concordance(*DATED, PERIODS, "seed=2", sample=2))
    assert not Path("outputs").exists()


def test_without_an_output_lines_are_aligned_and_periods_are_optional(texts, senseshift):
    write(Path("texts/undated.txt"), "A bank.")
    ended = senseshift("concordance", "dataset=dated", "dataset.path=texts", "dataset.targets=[bank,banks]")
    lines = ended.out.splitlines()
    assert len(lines) == 44
    assert len({line.lower().index("bank") for line in lines}) == 1
    assert lines[0].startswith("1850_long.txt:1 ")
    assert "No use of banks" in ended.err


@pytest.mark.parametrize("kind", ["tsv", "csv", "xlsx"])
def test_the_file_reads_back_as_it_was_and_an_earlier_one_is_kept(texts, senseshift, kind):
    file = write(Path(f"found.{kind}"), "annotated")
    assert senseshift("concordance", *DATED, PERIODS, f"output={file}").code == 0
    table = api.concordance(*DATED, PERIODS)
    assert [(use.id, use.text, use.start, use.year) for use in read_usages(file)] == list(
        table[["id", "text", "start", "year"]].itertuples(index=False, name=None)
    )
    assert Path(f"found.old1.{kind}").read_text() == "annotated"
    if kind == "xlsx":
        assert "f" not in {cell.data_type for row in openpyxl.load_workbook(file).active for cell in row}
    else:
        assert len(file.read_text(encoding="utf-8").splitlines()) == len(table) + 1


@pytest.mark.parametrize(
    "corpus", [(*DATED[:2], PERIODS), ("dataset=corpora", "dataset.old=texts/18*", "dataset.new=texts/1950.txt")]
)
def test_a_partly_labelled_file_goes_into_wsd_predict_and_timeline(texts, corpus):
    table = api.concordance(*corpus, "dataset.targets=[bank]")
    table["sense"] = pd.Series(["money" if "lent" in text else "river" for text in table["text"]]).iloc[::2]
    table.to_excel("labelled.xlsx", index=False)
    data = ("dataset=table", "dataset.path=labelled.xlsx")
    run = api.run("wsd", *data, "model=ngram", "save_model=true")
    assert run.metrics["examples"] == 22
    assert api.predict(run, path="labelled.xlsx")["id"].equals(table["id"])
    assert api.run("timeline", *data).metrics["uses"] == 22
    assert api.run("timeline", *data, f"run={run.id}").metrics["uses"] == 43


def test_a_phrase_is_scored_and_shown_as_it_is_written(texts):
    write(Path("texts/1960.txt"), "A river bank, at last.\n")
    run = api.run("change", *DATED, PERIODS, "model=collocation", "model.min_count=1", "threshold=median")
    counts = run.table("scores").set_index("word")[["count_old", "count_new"]]
    assert counts.loc[["bank", "river bank"]].values.tolist() == [[31, 13], [30, 1]]
    assert "<mark>river bank</mark>, at last." in (run.folder / "report.html").read_text()


def test_predict_dates_texts_as_dated_does(project):
    run = api.run("wsd", "dataset=table", "dataset.path=uses.tsv", "model=mfs", "save_model=true")
    for name in ("0950_a.txt", "1850-1851_b.txt", "c.txt"):
        write(project / "letters" / name, "The bank.")
    write(project / "letters/d.vrt", '<text year="1700">\nbank\n</text>\n')
    write(project / "meta.csv", "file,year\nc,1900\n")
    assert api.predict(run, path="letters", metadata="meta.csv")["year"].tolist() == [950, 1850, 1900, 1700]
    assert api.predict(run, path=write(project / "t.csv", "text,date\nA bank.,3 May 1850\n"))["year"].tolist() == [1850]
    assert api.predict(run, path=write(project / "chapter_1.txt", "A bank."))["year"].isna().all()


@pytest.mark.parametrize(
    ("setting", "message"),
    [("sample=0", "sample=0 is not valid"), ("output=a.pdf", ".xlsx"), ("dataset.targets=null", "Name the words")],
)
def test_mistakes_are_named(texts, senseshift, setting, message):
    ended = senseshift("concordance", *DATED, setting)
    assert ended.code == 1
    assert message in ended.err


def test_forms_are_typed_without_quotes_and_reported_with_their_frequencies(project, senseshift):
    write(project / "texts/1850.txt", "The bank, two banks and a banker sat.")
    write(project / "texts/1950.txt", "No banking at all.")
    ended = senseshift("concordance", *DATED[:2], PERIODS, "dataset.targets=[bank|banks,*ing]")
    assert len(ended.out.splitlines()) == 3
    assert "bank: 2 uses, as bank ×1, banks ×1. Per million words: 250,000.0 in 1800-1899; 0 in 1900-1999." in ended.err
    assert "Not counted as bank: banker ×1" in ended.err
    table = api.concordance(*DATED[:2], PERIODS, "dataset.targets=[*ing]")
    assert table.attrs["per_million"] == {"*ing": {"1800-1899": 0, "1900-1999": 250_000}}


def test_uses_are_sorted_by_the_nearest_word_on_either_side(project):
    write(project / "texts/1850.txt", 'A Zinc bank, "Éclat" b. Z ebony bank zoo. B ebony bank eclat a. Bank.')
    left, right = (api.concordance(*DATED, sort=side) for side in ("left", "right"))
    assert left["left"].tolist() == ["", "B ebony ", "Z ebony ", "A Zinc "]
    assert right["right"].tolist() == [".", " eclat a.", ', "Éclat" b.', " zoo."]


def test_metadata_follows_the_uses_and_selects_them(project, senseshift):
    for name in "ab":
        write(project / f"texts/{name}.txt", f"The bank of {name}.")
    header = "file,year,Größe des Buchs,title,author,text,split"
    write(project / "books.csv", f'{header}\na,1850,007,Rivers,"Roth, Anne",short,x\nb,1860,8,Loans,Ben,long,y\n')
    arguments = (*DATED, "dataset.metadata=books.csv", "dataset.where.Größe des Buchs=007")
    table = api.concordance(*arguments)
    assert table.iloc[0, len(COLUMNS) :][:6].drop("listed_file").to_dict() == {
        "author": "Roth, Anne",
        "title": "Rivers",
        "Größe des Buchs": "007",
        "listed_text": "short",
        "listed_split": "x",
    }
    assert (len(table), table.columns[-1]) == (1, "found_by")
    assert senseshift("concordance", *arguments).out.startswith("Roth Rivers 1850:1 ")
