"""`senseshift annotate`, which serves a page on which to label uses. It reads a dataset of `induce`, and is no run."""

import re
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, cast

import joblib
from pydantic import Field, PositiveInt

from senseshift.annotate.editing import as_cell
from senseshift.annotate.next_steps import next_steps
from senseshift.annotate.opening import open_words
from senseshift.annotate.preparation import Preparation
from senseshift.annotate.server import make_app
from senseshift.annotate.serving import HOST, listen, opened_in_browser, serving
from senseshift.annotate.session import Session
from senseshift.annotate.storage.store import LabelStore
from senseshift.corpus.selecting import open_periods
from senseshift.corpus.words.found import find_words
from senseshift.data.readers.table import usages_and_rows
from senseshift.data.readers.use_cells import table_columns
from senseshift.data.tabular.odd_rows import OddRows
from senseshift.data.tabular.rows import Row
from senseshift.data.types import Usage
from senseshift.errors import InputError, first_few
from senseshift.induce.pipeline import InduceJob
from senseshift.output_files import require_replaceable
from senseshift.runs.building import build_job
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.instantiate import checked
from senseshift.runs.config.overrides import quoted, read_value
from senseshift.runs.config.settings import Settings
from senseshift.runs.inputs import named_inputs, read_inputs
from senseshift.runs.interrupts import Interrupted, interruptible
from senseshift.runs.plan import make_plan
from senseshift.runs.tracking.store import tracking_uri
from senseshift.terminal import say
from senseshift.workspace import Workspace


@dataclass
class _Settings:
    """The types against which the command's own settings are checked."""

    sample: PositiveInt | None
    port: Annotated[int, Field(ge=1, le=65535)] | None


def annotate(
    dataset: str | None = None,
    settings: dict[str, str] | None = None,
    output: str = "labels.tsv",
    annotator: str = "",
    encoder: str | None = None,
    sample: str | None = None,
    seed: str | None = None,
    port: str | None = None,
    cache_dir: str | None = None,
    config_dir: str | None = None,
) -> None:
    """Serve the page on loopback until Ctrl-C, and keep the labels in `output`. `settings` are the dataset's."""
    own = checked(_Settings, {"sample": sample and read_value(sample), "port": port and read_value(port)})
    given = {"dataset": dataset, **{f"dataset.{key}": value for key, value in (settings or {}).items()}}
    given |= {"model.encoder": encoder, "seed": seed, "cache_dir": cache_dir}
    typed = {key: value for key, value in given.items() if value is not None}
    file = Path(output).expanduser()
    store = LabelStore(file)

    with interruptible(), listen(own["port"]) as listener:
        preparation, session, notes = _open(typed, config_dir, store, as_cell(annotator), own["sample"])
        words = list(session.words.values())
        periods = list(dict.fromkeys(period for word in words for period in word.pool.orders if period))
        steps = next_steps(file, typed | ({"--config-dir": config_dir} if config_dir else {}), periods, _as_value)
        token = secrets.token_urlsafe(24)
        # A browser never sends what follows the #, so the secret reaches no log.
        link = f"http://{HOST}:{listener.getsockname()[1]}/#{token}"
        app = make_app(session, token, notes, steps)
        with suppress(Interrupted), serving(app, listener) as server, opened_in_browser(link):
            print(link, flush=True)
            say(f"Label at this link. Each label is saved in {file} at once. Ctrl-C stops the server.")
            preparation.run(words)
            while server.is_alive():
                server.join(1)  # on Windows, a wait without an end is deaf to Ctrl-C


def _open(
    typed: Mapping[str, str], config_dir: str | None, store: LabelStore, annotator: str, sample: int | None
) -> tuple[Preparation, Session, list[str]]:
    """Read the dataset and the labels so far. Return the work for the encoder, the session, and notes for the page."""
    plan = make_plan(Composer("induce", config_dir), [f"{key}={value}" for key, value in typed.items()], False)
    settings = plan.jobs[0].settings
    cache = plan.options.cache
    for path in named_inputs([settings]):
        if path.resolve() in store.path.parents:
            raise InputError(f"The labels would lie in {path}, and be read as a text next time. Put output elsewhere.")
    dataset = plan.options.last_dataset.read(settings, cache)
    if not dataset.targets:
        raise InputError("Name the words to label, as in 'dataset.targets=[gare,zug|züge]'.")
    require_replaceable(store.path, read_inputs(settings, dataset))
    store.path.parent.mkdir(parents=True, exist_ok=True)
    with store.locked():
        labelled_ids = store.ids()

    periods = open_periods(dataset.periods, cache)
    found = find_words(dataset, periods, cache)
    for note in (*dataset.notes, *(note for period in periods for note in period.notes)):
        say(f"Note: {note}")
    words = open_words(found.unmerged, found.targets, _table_rows(settings), labelled_ids, settings.seed, sample)
    for word in words:
        word.has_chosen_unit = typed.get("dataset.unit", "auto") not in ("auto", "passage")
    notes = list(found.notes)
    if absent := [name for name in found.targets if name not in {word.pool.lemma for word in words}]:
        notes.insert(0, f"No use of {first_few(absent)}.")
    if not words:
        raise InputError(" ".join(notes))
    session = Session(words, store, annotator)
    notes += session.start()
    for note in filter(None, [*notes, session.caution]):
        say(f"Note: {note}")
    # One core is left to the page.
    workspace = Workspace(cache, settings.seed, threads=max(joblib.cpu_count() - 1, 1))

    def make_job() -> InduceJob:
        return cast(InduceJob, build_job(settings, cache, tracking_uri(None), plan.options.last_dataset))

    return Preparation(make_job, found.unmerged, workspace, session.labels), session, notes


def _table_rows(settings: Settings) -> Iterable[tuple[Usage, Row]]:
    """Return every row of the dataset, with its label, if it is a table of uses."""
    if settings.choices["dataset"] != "table":
        return []
    values = settings.values["dataset"]
    path = Path(str(values["path"])).expanduser()
    columns = table_columns(values["columns"], ["lemma"], "period", "first_answer")
    return usages_and_rows(path, columns, values["sheet"], values["encoding"], OddRows(path))


def _as_value(text: str) -> str:
    """Spell a file's name so that Hydra reads it as it is, and not as a list or a reference."""
    return text if re.fullmatch(r"[\w./-]+", text) else quoted(text).replace("${", r"\${")
