"""The folder in which a job leaves its results, and which an earlier job may have used."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from senseshift.errors import InputError
from senseshift.output_files import Inputs, OutputFolder, require_replaceable
from senseshift.runs.run_files import ERROR, MANIFEST, METRICS, listed_files

_RECORD = ".hydra/written.json"


class JobFolder:
    """The folder of one job's results, which is its `hydra.run.dir` or its part of `hydra.sweep.dir`.

    `hydra_files` holds the text of Hydra's records of the job, by file name. They are written when the folder is
    claimed.
    """

    def __init__(self, path: Path, hydra_files: Mapping[str, str]) -> None:
        self.path = path
        self._hydra_files = hydra_files
        self._is_claimed = False

    @property
    def was_used(self) -> bool:
        """Whether an earlier job left files here."""
        return bool(self._earlier_files)

    def claim(self, inputs: Inputs) -> None:
        """Clear an earlier job's files away, so that its numbers cannot pass for those of a job that fails.

        If one of them is an input, the job is refused, and the folder stays exactly as it was.
        """
        if read := [name for name in self._earlier_files if self.path / name in inputs]:
            raise InputError(
                f"The command reads {self.path / read[0]}, which is among an earlier job's results, and this job's "
                "would take their place. Nothing was changed. Choose another hydra.run.dir or hydra.sweep.dir."
            )
        self._output.inputs = inputs
        self._output.clear([*self._earlier_files, *self._hydra_files])
        subfolders = {parent for name in self._earlier_files for parent in Path(name).parents if parent.name}
        for subfolder in sorted(subfolders, reverse=True):
            with suppress(OSError):  # it holds other files
                (self.path / subfolder).rmdir()
        self._is_claimed = True
        for name, text in self._hydra_files.items():
            self._output.write_text(name, text)

    def publish(self, staging: Path) -> None:
        """Copy a run's files here. The metrics come last, so that a folder which has them is complete."""
        names = [*listed_files(staging), MANIFEST]
        for name in names:
            target = self.path / name
            require_replaceable(target, self._output.inputs)
            # A file with an earlier result's name was saved from an editor while the job ran, and is kept as an edit.
            if target.exists() and name not in self._earlier_files:
                raise InputError(f"The run would overwrite {target}. Move that, or choose another hydra.run.dir.")
        for name in sorted(names, key=lambda name: name == METRICS):
            self._output.copy(staging / name, name)

    def write_error(self, file: Path) -> bool:
        """Copy a failed job's traceback here, and tell whether that was allowed."""
        if not self._is_claimed or self.path / ERROR in self._output.inputs:
            return False
        self._output.copy(file, ERROR)
        return True

    @cached_property
    def _output(self) -> OutputFolder:
        # Read only when needed, since the job may first wait for another process that fills the same folder.
        return OutputFolder(self.path, record=_RECORD)

    @cached_property
    def _earlier_files(self) -> list[str]:
        """The names of the files that earlier jobs left here, whether or not those jobs kept a record of them."""
        names = list(self._output.written)
        with suppress(OSError, ValueError, KeyError, TypeError, InputError):
            names += [*listed_files(self.path), MANIFEST]
        with suppress(OSError):
            if b"Traceback (most recent call last)" in (self.path / ERROR).read_bytes():
                names.append(ERROR)
        return names
