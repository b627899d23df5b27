"""The subcommands of `senseshift`.

The tasks, such as `change` and `wsd`, share task.py. Every other subcommand is a tool, which is the function of that
name in the file of that name. Tools are described here, so that --help and completion need not import them.
"""

import pkgutil
from collections.abc import Callable
from typing import NamedTuple


class ToolSetting(NamedTuple):
    """One setting of a tool."""

    #: The parameter of the tool's function that receives the value, as text.
    parameter: str
    #: What --help says of the setting.
    help: str


class Tool(NamedTuple):
    """A subcommand that Hydra does not compose, and that takes plain `key=value` settings."""

    #: What --help says of the tool.
    summary: str
    #: The settings by their keys. A key that ends in a dot takes any name after it, and its parameter gets a dict.
    settings: dict[str, ToolSetting]


_STORE = {"tracking.uri": ToolSetting("uri", "the MLflow store; by default MLFLOW_TRACKING_URI, or mlflow.db here")}

TOOLS = {
    "concordance": Tool(
        "list the uses of words in a corpus, to read or to annotate",
        {
            "dataset": ToolSetting("dataset", "any dataset of `senseshift change`; by default sotu"),
            "dataset.": ToolSetting(
                "settings", "its settings: dataset.targets=[a,b c], dataset.path=… Periods are optional"
            ),
            "sample": ToolSetting("sample", "at most so many uses of each word in each period, spread over documents"),
            "seed": ToolSetting("seed", "of the sample; by default 1"),
            "sort": ToolSetting("sort", "left or right, to sort each word's uses by that context"),
            "output": ToolSetting("output", "the .tsv, .csv or .xlsx file to write; by default lines are printed"),
            "cache_dir": ToolSetting("cache_dir", "where the corpus's index is kept, as for `senseshift change`"),
            "--config-dir": ToolSetting("config_dir", "a folder of your own config files"),
        },
    ),
    "annotate": Tool(
        "label the uses of words with their senses, in a browser",
        {
            "dataset": ToolSetting("dataset", "any dataset of `senseshift induce`, such as dated or table"),
            "dataset.": ToolSetting(
                "settings", "its settings: dataset.targets=[a,b|c], dataset.path=… Periods are optional"
            ),
            "output": ToolSetting("output", "the .tsv or .csv table of labels to go on with; by default labels.tsv"),
            "annotator": ToolSetting("annotator", "your name, which is kept with each of your labels"),
            "model.encoder": ToolSetting("encoder", "a Hugging Face name, a folder or run:NAME; by default XLM-R"),
            "sample": ToolSetting("sample", "at most so many uses of each word in each period; else 5,000 in all"),
            "seed": ToolSetting("seed", "of the random order; by default 1. Keep it for one table of labels"),
            "port": ToolSetting("port", "by default 8700, or the next free one"),
            "cache_dir": ToolSetting("cache_dir", "where the corpus's index and the vectors are kept"),
            "--config-dir": ToolSetting("config_dir", "a folder of your own config files"),
        },
    ),
    "predict": Tool(
        "tag new text with the model of a run that had save_model=true",
        {
            "run": ToolSetting("run", "the run's id or name"),
            "input": ToolSetting("input", "a table, or a corpus: a file, a folder, a zip or a glob"),
            "text": ToolSetting("text", "a sentence, in place of input"),
            "output": ToolSetting("output", "the TSV file to write; by default the terminal"),
            "columns.": ToolSetting("columns", "a table's other headers, as in columns.text=Sentence"),
            "metadata": ToolSetting("metadata", "a table with each file's name, date, author and so on"),
            "targets": ToolSetting("targets", "the words' forms, as in [zug|züge,toll*]; by default as for training"),
            "layer": ToolSetting("layer", "token or lemma; by default as for training"),
            "language": ToolSetting("language", "the lemmatiser's language, such as de"),
            "lowercase": ToolSetting("lowercase", "false tells words apart by their case"),
            "spelling": ToolSetting("spelling", "a table with the columns variant and standard"),
            "format": ToolSetting("format", "raw, tokenised, vertical, conllu or tei; by default told from the files"),
            "wrapped": ToolSetting("wrapped", "whether raw text breaks its lines at a margin"),
            "lemma_column": ToolSetting("lemma_column", "the column of a vertical file that holds the lemmas"),
            "sheet": ToolSetting("sheet", "of an xlsx workbook"),
            "encoding": ToolSetting("encoding", "of the input; by default utf-8"),
            "encoder": ToolSetting("encoder", "where a local encoder lies now, if it has moved"),
            "force": ToolSetting("force", "true replaces an output that holds something else"),
            "trainer.accelerator": ToolSetting("accelerator", "cpu, gpu, cuda or mps; by default a GPU if any"),
            "trainer.devices": ToolSetting("devices", "the GPU to use, as in [2]; by default the first"),
            **_STORE,
        },
    ),
    "export": Tool(
        "write the encoder that a run tuned as a Hugging Face folder, with a model card",
        {
            "run": ToolSetting("run", "the id or name of a run of model=gloss that had save_model=true"),
            "output": ToolSetting("output", "the new folder to write"),
            "encoder": ToolSetting("encoder", "where the local encoder that it started from lies now, if it has moved"),
            **_STORE,
        },
    ),
    "report": Tool(
        "turn the latest sweep, or the runs named, into a table for a paper",
        {
            "sweep": ToolSetting("sweep", "a sweep's name, id or folder"),
            "experiment": ToolSetting("experiment", "an MLflow experiment, or a preset such as diacr_ita"),
            "runs": ToolSetting("runs", "ids or names, as in [ID,ID]"),
            "metrics": ToolSetting("metrics", "the metrics to show, as in [accuracy_micro,f1_macro]"),
            "rows": ToolSetting("rows", "for a table of methods by data sets: the rows' setting, as in measure"),
            "columns": ToolSetting("columns", "the setting of its columns; by default dataset"),
            "output": ToolSetting("output", "the folder to write; by default one under reports/"),
            **_STORE,
        },
    ),
    "ui": Tool(
        "browse and compare runs in MLflow, on this machine only",
        {
            "port": ToolSetting("port", "by default 5000, or the next free one"),
            **_STORE,
        },
    ),
    "cache": Tool(
        "show or clear cached embeddings, vectors and fits",
        {
            "clear": ToolSetting("clear", "all, or stages such as embeddings,fits"),
            "cache_dir": ToolSetting("cache_dir", "by default .senseshift_cache"),
        },
    ),
    "completion": Tool(
        'print the shell completion script: eval "$(senseshift completion)"',
        {},
    ),
}


def load_tool(name: str) -> Callable[..., None]:
    """Import a tool, and return its function."""
    return pkgutil.resolve_name(f"{__name__}.{name}:{name}")
