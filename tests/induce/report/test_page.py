import pandas as pd

from senseshift import api


def test_the_page_shows_each_sense_and_keeps_text_as_text(project, tiny_bert):
    table = pd.read_csv("uses.tsv", sep="\t")
    table.assign(text=table["text"] + " <b>&\x01").to_csv("uses.tsv", sep="\t", index=False)
    run = api.run("induce", "dataset=table", "dataset.path=uses.tsv", {"model.encoder": tiny_bert})
    page = (run.folder / "report.html").read_text(encoding="utf-8")
    for sense in run.table("inventory").itertuples():
        assert f"<bdi>{sense.sense}</bdi>" in page
    assert "firm" not in page
    assert page.count("<circle") == len(table)
    assert page.count("&lt;b&gt;&amp;") == page.count("<mark>") > 0
    assert f"{run.metrics['one_cluster_bcubed_f1']:.3f}" in page
    assert "1975-1995" in page
    shares = run.table("shares").query("uses > 0")
    assert (shares["documents"] <= 6).all()
    assert ((shares["low"] <= shares["share"]) & (shares["share"] <= shares["high"])).all()
    assert all(f"({100 * row.low:.0f}–{row.high:.0%}" in page for row in shares.itertuples())
