"""`senseshift concordance`."""

from typing import Annotated

from senseshift.runs.interrupts import interruptible


def concordance(
    dataset: Annotated[str | None, "any dataset of `senseshift change`; by default sotu"] = None,
    settings: Annotated[
        dict[str, str] | None, "its settings: dataset.targets=[a,b c], dataset.path=… Periods are optional", "dataset."
    ] = None,
    sample: Annotated[str | None, "at most so many uses of each word in each period, spread over documents"] = None,
    seed: Annotated[str | None, "of the sample; by default 1"] = None,
    output: Annotated[str | None, "the .tsv, .csv or .xlsx file to write; by default lines are printed"] = None,
    cache_dir: Annotated[str | None, "where the corpus's index is kept, as for `senseshift change`"] = None,
    config_dir: Annotated[str | None, "a folder of your own config files", "--config-dir"] = None,
) -> None:
    """list the uses of words in a corpus, to read or to annotate"""
    from senseshift.runs.concordance import make_concordance
    from senseshift.runs.config.overrides import read_value
    from senseshift.terminal import print_aligned

    typed = {"dataset": dataset, "seed": seed, "cache_dir": cache_dir}
    typed |= {f"dataset.{key}": value for key, value in (settings or {}).items()}
    overrides = [f"{key}={value}" for key, value in typed.items() if value is not None]
    with interruptible():
        table = make_concordance(overrides, sample and read_value(sample), output, config_dir)
    if not output:
        places = (table["document"].where(table["document"] != "", table["period"]), table["line"].astype("string"))
        where = places[0] + (":" + places[1]).fillna("")
        print_aligned(list(zip(where, table["left"], table["target"], table["right"], strict=True)))
