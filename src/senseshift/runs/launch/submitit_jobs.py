"""Finding, awaiting and cancelling the jobs that Hydra's submitit launcher started.

The launcher gives no handle on them. This is the only file that relies on submitit's inner workings, and the reason
for the upper bound on it.
"""

import re
import shutil
import subprocess
import traceback
from pathlib import Path

import psutil

_SUBMITTED = "_submitted.pkl"


class SubmittedJobs:
    """The jobs that appear in submitit's folder from now on. Other launchers have no such folder, and none."""

    def __init__(self, folder: str | None, on_slurm: bool) -> None:
        self._folder = folder
        self._on_slurm = on_slurm
        self._earlier = self._ids_in_folder()

    def wait(self) -> None:
        """Wait until all of the jobs have ended. submitit itself gives up at the first that dies."""
        ids = self._ids_in_folder() - self._earlier
        if self._on_slurm:
            from submitit import SlurmJob  # an extra

            for job_id in ids:
                SlurmJob(self._folder, job_id).wait()
        else:  # a local job's id is that of its process
            psutil.wait_procs([child for child in psutil.Process().children() if str(child.pid) in ids])

    def cancel(self) -> None:
        """Cancel the jobs if they are on SLURM. Local ones end with the command."""
        arrays = sorted({job_id.partition("_")[0] for job_id in self._ids_in_folder() - self._earlier})
        if self._on_slurm and arrays and shutil.which("scancel"):
            subprocess.run(["scancel", *arrays], check=False)

    def _ids_in_folder(self) -> set[str]:
        if self._folder is None:
            return set()
        # The folder's path may have slots such as %j, so the search starts above the first of them.
        files = Path(re.sub(r"[^/]*%.*", "", self._folder)).expanduser().rglob(f"*{_SUBMITTED}")
        return {file.name.removesuffix(_SUBMITTED) for file in files}


def is_requeue(error: BaseException) -> bool:
    """Tell whether an exception is submitit's exit from a pre-empted job, which it has put back in the queue."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return isinstance(error, SystemExit) and frames[-1].f_globals.get("__name__", "").startswith("submitit.")
