"""What each further job adds to a sweep whose training is cached."""

import tempfile
from pathlib import Path

from timing import measure

from senseshift.terminal import print_table

FEW, MANY = 2, 8
SWEEPS = {
    "change, over thresholds": (
        ["change", "model.dim=50", "model.epochs=1", "threshold=mean_std"],
        lambda jobs: f"threshold.k={','.join(str(1 + job / 4) for job in range(jobs))}",
    ),
    "wsd model=mfs, over seeds": (["wsd", "model=mfs"], lambda jobs: f"seed=range({jobs})"),
}


def further_job(job: list[str], few: str, many: str) -> tuple[float, float]:
    """Return the seconds and the CPU seconds that one more job adds. Every job makes a new run, with all its files."""
    with tempfile.TemporaryDirectory() as folder:
        _, short, long = (
            measure(Path(folder), "-m", "senseshift", *job, *more, "force=true")
            for more in ([], ["-m", few], ["-m", many])
        )
    return (long.seconds - short.seconds) / (MANY - FEW), (long.cpu_seconds - short.cpu_seconds) / (MANY - FEW)


def main() -> None:
    rows = [[name, *further_job(job, varied(FEW), varied(MANY))] for name, (job, varied) in SWEEPS.items()]
    header = ["", "seconds", "CPU seconds"]
    print_table("Each further job of a sweep on the built-in corpus", header, rows)


if __name__ == "__main__":
    main()
