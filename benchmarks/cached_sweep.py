"""What each further job adds to a sweep whose training is cached, beside the last release."""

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


def further_job(job: list[str], few: str, many: str, released: bool) -> tuple[float, float]:
    """In seconds and in CPU seconds. Every job makes a new run, with all its files."""
    with tempfile.TemporaryDirectory() as folder:
        _, short, long = (
            measure(Path(folder), "-m", "senseshift", *job, *more, "force=true", released=released)
            for more in ([], ["-m", few], ["-m", many])
        )
    return (long.seconds - short.seconds) / (MANY - FEW), (long.cpu_seconds - short.cpu_seconds) / (MANY - FEW)


def main() -> None:
    rows = []
    for name, (job, varied) in SWEEPS.items():
        now, before = (further_job(job, varied(FEW), varied(MANY), released) for released in (False, True))
        rows.append([name, now[0], before[0], now[0] / before[0], now[1], before[1], now[1] / before[1]])
    header = ["", "seconds", "released", "ratio", "CPU seconds", "released", "ratio"]
    print_table("Each further job of a sweep on the built-in corpus", header, rows)


if __name__ == "__main__":
    main()
