import csv
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senseshift.data.labels.gold import read_targets_and_gold
from senseshift.data.readers.corpora import read_corpora
from senseshift.data.readers.dated import read_dated
from senseshift.data.readers.senseval import read_senseval
from senseshift.data.readers.table import read_table
from senseshift.data.readers.tokens import read_tokens
from senseshift.data.readers.vectors import read_vectors
from senseshift.data.years import parse_year
from senseshift.errors import InputError
from tests.data.saving import FORMS, delimited, marked, sentences, write

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

forms = st.sampled_from(list(FORMS)).map(FORMS.get)
words = st.one_of(st.text("abzéßκόῦж", min_size=1, max_size=5), st.sampled_from(["null", "nan", "no", "true"]))
prose = st.text("ab é心が😀\"',;|\t\n\\#", max_size=12).filter(lambda text: text.count("\t") < 2)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@seeded
@given(
    st.lists(st.tuples(prose, words, prose), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(sorted(FORMS.keys() - {"nfd"})),
)
def test_a_table_comes_back_as_written(folder, uses, delimiter, quoting, form):
    uses = [(f"x{left} ", word, f" {right}x") for left, word, right in uses]
    rows = [[word, left + word + right, len(left), len(left + word), "1.10"] for left, word, right in uses]
    content = delimited([["lemma", "text", "start", "end", "sense"], *rows], delimiter, quoting=quoting)
    usages = read_table(write(folder / "a.csv", FORMS[form](content))).usages
    assert marked(usages) == [f"{left}[{word}]{right}" for left, word, right in uses]
    assert [(usage.lemma, usage.senses) for usage in usages] == [(word, ("1.10",)) for _, word, _ in uses]


@seeded
@given(st.lists(st.one_of(words, st.sampled_from(['"', ",", "'", '"a', 'a"'])), min_size=1, max_size=8), st.booleans())
def test_no_token_is_lost_to_quoting(folder, tokens, quoted):
    rows = [["surface", "lemma", "sense", "sentence"], *([token, token, "x", "1"] for token in tokens)]
    content = delimited(rows, "\t") if quoted else "\n".join(map("\t".join, rows))
    usages = read_tokens(write(folder / "a.tsv", content)).usages
    assert [usage.text[usage.start : usage.end] for usage in usages] == tokens


@seeded
@given(st.lists(st.lists(words, min_size=1, max_size=5), min_size=1, max_size=5), forms, st.data())
def test_every_corpus_format_gives_the_same_sentences(folder, text, form, data):
    formats = {
        "tokenised": lambda sentence: " ".join(sentence),
        "raw": lambda sentence: ", ".join(sentence) + ".",
        "vertical": lambda sentence: "".join(f"{word}\tX\t{word}\n" for word in sentence),
        "conllu": lambda sentence: "".join(f"1\t{word}\t{word}" + "\t_" * 7 + "\n" for word in sentence),
    }
    format = data.draw(st.sampled_from(list(formats)))
    file = write(folder / "a.txt", form("\n".join(map(formats[format], text))))
    dataset = read_corpora(file, file, format=format if format == "tokenised" else "auto")
    assert sentences(dataset.periods[0]) == list(map(" ".join, text))


@seeded
@given(st.dictionaries(words, st.floats(-1e6, 1e6), min_size=1), st.sampled_from("\t; ,"), st.booleans(), forms)
def test_gold_comes_back_as_written(folder, gold, delimiter, has_header, form):
    mark = "." if delimiter == "," else ","
    rows = [["word", "score"]] * has_header + [[word, repr(value).replace(".", mark)] for word, value in gold.items()]
    file = write(folder / "gold.txt", form(delimited(rows, delimiter)))
    assert read_targets_and_gold(None, None, file, "utf-8").gold.graded == gold


@seeded
@given(
    st.dates().filter(lambda day: 1000 <= day.year <= 2100), st.sampled_from(["%F", "%d.%m.%Y", "%m/%d/%Y", "%Y%m%d"])
)
def test_the_order_of_day_and_month_does_not_move_the_year(day, spelling):
    assert parse_year(day.strftime(spelling)) == day.year


READERS = {
    "table": (read_table, "lemma,sense,text,start,end,year\ncat,x,A cat,2,5,1850\n"),
    "tokens": (read_tokens, "surface\tlemma\tsense\tboundary\ncats\tcat\tx\tB\n"),
    "senseval": (
        read_senseval,
        '<lexelt item="a"><instance id="1"><answer senseid="x"/><context><head>a</head></context></instance></lexelt>',
    ),
    "dated": (lambda file: sentences(read_dated(file, ["1850", "1950"]).periods[0]), "year,text\n1850,a\n1950,b\n"),
    "vertical": (lambda file: sentences(read_corpora(file, file).periods[0]), "<s>\ncats\tN\tcat\n</s>\n"),
    "gold": (lambda file: read_targets_and_gold(file, None, file, "utf-8"), "word,score\ncat,0.5\ndog,1\n"),
    "vectors": (read_vectors, "2 2\ncat 0.5 1\ndog 1 2\n"),
}
damage = st.sampled_from([*'\n\t",; <&-9²\u0301\0', "", "word"]).map(str.encode) | st.binary(max_size=2)


@pytest.mark.parametrize(("read", "content"), READERS.values(), ids=READERS)
@seeded
@given(edits=st.lists(st.tuples(st.integers(0, 110), st.integers(0, 4), damage), min_size=1, max_size=3))
def test_a_damaged_file_is_read_or_refused_by_name(folder, read, content, edits):
    data = bytearray(content.encode())
    for place, length, patch in edits:
        start = place % (len(data) + 1)
        data[start : start + length] = patch
    file = write(folder / "damaged.tsv", bytes(data))
    try:
        result = read(file)
    except InputError as error:
        assert file.name in str(error)
    else:
        for usage in getattr(result, "usages", ()):
            assert 0 <= usage.start < usage.end <= len(usage.text)
            assert unicodedata.is_normalized("NFC", usage.text)
