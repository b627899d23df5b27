import openpyxl
import pandas as pd

from senseshift.data.readers.table import read_table
from senseshift.report.spreadsheet import write_spreadsheet


def test_a_workbook_wraps_its_contexts_filters_and_offers_each_words_senses(tmp_path):
    rows = [("bank", "river", "by the ", "bank", ""), ("crane", "=bird", "a ", "crane", " flew")]
    rows += [("bank", "money", "the ", "bank", " failed"), ("bank", None, "a ", "bank", "")]
    table = pd.DataFrame(rows, columns=["lemma", "sense", "left", "target", "right"])
    table["text"] = table["left"] + table["target"] + table["right"]
    path = tmp_path / "senses.xlsx"
    with path.open("wb") as file:
        write_spreadsheet(table, ".xlsx", file)

    book = openpyxl.load_workbook(path)
    sheet = book["uses"]
    assert sheet.auto_filter.ref == "A1:F5"
    assert sheet["C2"].alignment.wrap_text and sheet["E3"].alignment.wrap_text
    [validation] = sheet.data_validations.dataValidation
    assert str(validation.sqref) == "B2:B5" and "MATCH($A2,senses!" in validation.formula1
    assert not validation.showErrorMessage
    assert list(book["senses"].values)[1:] == [("bank", "money"), ("bank", "river"), ("crane", "=bird")]
    assert book["senses"]["B4"].data_type == "s"
    assert [use.senses for use in read_table(path).usages] == [("river",), ("=bird",), ("money",)]
