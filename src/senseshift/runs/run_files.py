"""The files that every run has, whatever its task: its settings, its provenance and its manifest."""

import functools
import json
import platform
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path
from typing import Any

import yaml
from mlflow.entities import Run
from packaging.requirements import Requirement

from senseshift.errors import InputError
from senseshift.file_list import digests_of
from senseshift.runs.plan import PlannedJob
from senseshift.runs.tracking.store import Store, TrackingError
from senseshift.summary import Summary
from senseshift.task import Checks, Dataset

#: The version of a run's files. Raise it, and migrate in `read_manifest`, when old ones would be misread.
FORMAT = 1
#: The file that lists a finished run's other files.
MANIFEST = "run.json"
METRICS = "metrics.json"
#: The file that holds a failed job's traceback.
ERROR = "error.txt"


def write_settings(folder: Path, job: PlannedJob) -> None:
    """Write a job's command and its config, which are known before its data is read."""
    config = yaml.safe_dump(dict(job.settings.values), allow_unicode=True, sort_keys=False)
    (folder / "config.yaml").write_text(config, encoding="utf-8")
    (folder / "command.txt").write_text(job.command + "\n", encoding="utf-8")


def write_provenance(folder: Path, job: PlannedJob, dataset: Dataset, digest: str, checks: Checks) -> None:
    """Write what is known of a job before it trains."""
    write_settings(folder, job)
    files = dict(digests_of(dataset.files))
    tables = (f"{title}\n{table.to_string(index=False)}" for title, table in checks.tables.items())
    (folder / "checks.txt").write_text("\n\n".join([*tables, *checks.notes]) + "\n", encoding="utf-8")
    write_json(folder / "data.json", {"name": dataset.name, "fingerprint": digest, "sha256": files})
    write_json(folder / "versions.json", _versions())


def write_manifest(folder: Path, task: str, summary: Summary, subfolders: Iterable[Path] = ()) -> None:
    """Write `run.json`, which holds the run's format, its task, the paths of its files, and its summary.

    The run's files are those in the folder itself, and all below `subfolders`.
    """
    files = [*folder.iterdir(), *(file for subfolder in subfolders for file in subfolder.rglob("*"))]
    names = sorted(file.relative_to(folder).as_posix() for file in files if file.is_file())
    write_json(folder / MANIFEST, {"format": FORMAT, "task": task, "files": names, "summary": asdict(summary)})


def read_manifest(folder: Path) -> dict[str, Any]:
    """Read a folder's `run.json`, and refuse one that a newer senseshift wrote."""
    manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    if manifest["format"] > FORMAT:
        raise InputError(f"This run has format {manifest['format']}, from a newer senseshift. Upgrade to read it.")
    return manifest


def listed_files(folder: Path) -> list[str]:
    """Return the paths of the files that a folder's `run.json` lists, without any that lead out of the folder."""
    names = read_manifest(folder)["files"]
    return [name for name in names if not Path(name).anchor and ".." not in Path(name).parts]


def read_summary(folder: Path) -> Summary:
    """Return the summary in a folder's `run.json`.

    Earlier releases stored none. Their runs are never reused, since the code is part of a job's identity.
    """
    return Summary.from_dict(read_manifest(folder)["summary"])


def fetch_files(store: Store, run: Run, folder: Path) -> bool:
    """Copy a finished run's files into an empty folder, and tell whether all were there. If not, it is left empty."""
    try:
        store.download(run, MANIFEST, folder)
        for name in listed_files(folder):
            store.download(run, name, folder)
    except (TrackingError, ValueError):
        shutil.rmtree(folder)
        folder.mkdir()
        return False
    return True


def write_json(path: Path, value: Mapping[str, Any]) -> None:
    """Write a value as indented JSON in UTF-8."""
    with path.open("w", encoding="utf-8") as file:
        json.dump(value, file, indent=2, ensure_ascii=False, allow_nan=False)
        file.write("\n")


@functools.cache
def _versions() -> dict[str, str]:
    """Return the versions of Python, senseshift, and each installed library that it depends on."""
    found = {"python": platform.python_version(), "senseshift": version("senseshift")}
    for name in sorted({Requirement(line).name for line in requires("senseshift") or ()}):
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
