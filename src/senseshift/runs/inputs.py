"""What a job reads: its dataset, and the other files that its settings name."""

import functools
import inspect
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from senseshift.cache import Cache
from senseshift.file_list import FileList
from senseshift.fingerprint import fingerprint
from senseshift.output_files import Inputs
from senseshift.runs.config.instantiate import checked
from senseshift.runs.config.settings import MISSING, Settings, arguments_of
from senseshift.task import Dataset


def read_dataset(settings: Settings, cache: Cache, optional: Sequence[str] = ()) -> Any:
    """Call the reader that a job's settings name, and return its dataset.

    The dataset's keys in `optional` count as null where the config demands a value and none was given.
    """
    values = dict(settings.values["dataset"])
    values |= {key: None for key in optional if values.get(key) == MISSING}
    settings.require_given({f"dataset.{key}": value for key, value in values.items()})
    reader = settings.build("dataset", values)
    if not isinstance(reader, functools.partial):
        return reader  # a class, whose instance is the dataset
    return reader(cache=cache) if "cache" in inspect.signature(reader).parameters else reader()


class LastDataset:
    """The dataset that a command read last, which its next jobs share for as long as its files stay unchanged.

    The cache on disk holds a corpus's index, but not a table of examples, and a large one takes ten seconds to read.
    """

    def __init__(self) -> None:
        self._dataset: Any = None
        #: The digest of the dataset's settings and of its files, as they were when it was read.
        self._digest = ""

    def __reduce__(self) -> tuple[object, ...]:
        """Send another process an empty one, since a dataset can be large."""
        return LastDataset, ()

    def read(self, settings: Settings, cache: Cache) -> Any:
        """Return a job's dataset, which is read again only if it is not the last one."""
        values = settings.values["dataset"]
        if not values["_target_"].startswith("senseshift."):
            return read_dataset(settings, cache)  # a user's reader need not list its files
        if not self._is_current(values):
            self._dataset = None  # so that two datasets are not in memory at once
            self._dataset = read_dataset(settings, cache)
            self._digest = fingerprint(values, self._dataset.files)
        return self._dataset

    def _is_current(self, values: object) -> bool:
        if self._dataset is None:
            return False
        files = self._dataset.files
        try:
            # The fingerprint of a `FileList` stays as it was when the list was made.
            return self._digest == fingerprint(values, files) and not (isinstance(files, FileList) and files.changed())
        except OSError:  # a file is gone, which the reader is to report
            return False


def named_inputs(jobs: Iterable[Settings]) -> list[Path]:
    """Return the files, folders and globs that jobs' settings name, even where the settings are faulty."""
    distinct = {repr(part): (settings, part) for settings in jobs for part in settings.parts().values()}
    paths: list[Path] = []
    for settings, part in distinct.values():
        for key, value in arguments_of(part).items():
            # Only its annotation tells a folder from a word, as in `dataset.layer=lemma hydra.run.dir=lemma`.
            with suppress(Exception):  # building the job reports it
                if not isinstance(value, dict):
                    value = checked(settings.target(part), {key: value})[key]
            paths += _paths_in(value)
    return paths


def read_inputs(settings: Settings, dataset: Dataset, others: Iterable[Settings] = ()) -> Inputs:
    """Return a job's inputs once its data is read, with those that some other jobs name.

    Of the job's own folders, only the files that the reader took count.
    """
    named = [path for path in named_inputs([settings]) if not (dataset.files and path.is_dir())]
    return Inputs(dataset.files, named, named_inputs(others))


def _paths_in(value: object) -> Iterator[Path]:
    """Yield the paths in a setting's value, which may be a list or a dict."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, str):
        # A user's own class may take a file's name as plain text.
        with suppress(OSError, RuntimeError):
            if Path(value).expanduser().is_file():
                yield Path(value)
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item)
