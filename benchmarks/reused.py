"""A job that is reused, for each task and through each door, beside importing MLflow."""

import compileall
import tempfile
from pathlib import Path

from timing import Cost, measure

import senseshift
from senseshift.terminal import print_table

SMALL_BERT = "model.encoder=google/bert_uncased_L-2_H-128_A-2"
JOBS = [("change", "experiment=change_best"), ("wsd", SMALL_BERT), ("induce", SMALL_BERT), ("timeline",)]
ROUNDS = 3


def main() -> None:
    compileall.compile_dir(Path(senseshift.__file__).parent, quiet=1)  # as an install does
    commands = {"import mlflow": ("-c", "import mlflow")}
    for job in JOBS:
        commands[f"senseshift {job[0]}"] = ("-m", "senseshift", *job)
        commands[f'api.run("{job[0]}")'] = ("-c", f"from senseshift import api; api.run(*{job})")
    with tempfile.TemporaryDirectory() as folder:
        for job in JOBS:
            measure(Path(folder), "-m", "senseshift", *job)
        rounds = [[measure(Path(folder), *command) for command in commands.values()] for _ in range(ROUNDS)]
    costs = [Cost(*map(min, zip(*each, strict=True))) for each in zip(*rounds, strict=True)]
    rows = [
        [name, cost.seconds, cost.seconds / costs[0].seconds, cost.cpu_seconds, cost.cpu_seconds / costs[0].cpu_seconds]
        for name, cost in zip(commands, costs, strict=True)
    ]
    print_table(f"A reused job, best of {ROUNDS}", ["", "seconds", "ratio", "CPU seconds", "ratio"], rows)


if __name__ == "__main__":
    main()
