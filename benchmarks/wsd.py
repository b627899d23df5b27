"""Whole-encoder fine-tuning on the CPU beside a plain transformers script, each a whole process.

python benchmarks/wsd.py [OVERRIDE ...] takes another dataset, encoder or size. Give paths as absolute ones.
With dataset.examples=120 model.epochs=3, it makes six longer fits, which take a quarter of an hour.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from timing import seconds, time_command

from senseshift.cache import Cache
from senseshift.encoder.device import Hardware
from senseshift.runs.building import build_job
from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan
from senseshift.terminal import print_table
from senseshift.workspace import Workspace
from senseshift.wsd.model import Study

#: A size that takes about a minute, in which starting and loading weigh more than in a real job.
SMALL = ["dataset.pairs=[money-peace]", "dataset.examples=26", "model.epochs=2"]
# Without standardising, which the plain script lacks. A lone trial would make one more fit a word, to calibrate on.
JOB = ["model=bert_simple", "model.standardise=false", "protocol=random_split", "protocol.trials=2"]
JOB += ["protocol.test_share=0.4", "trainer.accelerator=cpu", *(sys.argv[1:] or SMALL)]


def baseline(folder: Path) -> tuple[float, float]:
    """Run the plain script on the job's fits, and return its seconds and its accuracy."""
    workspace = Workspace(Cache(folder / "unused"), 1)
    job = build_job(make_plan(Composer("wsd"), JOB, False).jobs[0].settings, workspace.cache, "")
    usages, model = job.dataset.usages, job.model
    study = Study(usages, job.protocol.splits(usages, 1), workspace, Hardware())
    fits = [[[vars(usage) for usage in study.at(rows)] for rows in (part.train, part.test)] for part in study.parts()]
    (folder / "fits.json").write_text(
        json.dumps(asdict(model) | {"fits": fits, "device": "cpu", "rate": model.learning_rates[0]})
    )
    command, printed = [sys.executable, Path(__file__).with_name("plain_transformers.py"), folder / "fits.json"], []
    took = seconds(lambda: printed.append(subprocess.check_output(command, stderr=subprocess.DEVNULL)))
    return took, float(printed[0])


def main() -> None:
    """Time the plain script and senseshift, and print a table."""
    has_bfloat16 = Hardware("cpu").has_bfloat16()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plain, accuracy = baseline(folder)
        rows = [["plain transformers, float32", plain, 1.0, accuracy]]
        for precision in ["32-true", "bf16-mixed"][: 1 + has_bfloat16]:
            took = time_command(folder, "wsd", *JOB, f"trainer.precision={precision}", f"hydra.run.dir={precision}")
            accuracy = json.loads((folder / precision / "metrics.json").read_text())["accuracy_micro"]
            rows.append([f"senseshift, {precision}", took, plain / took, accuracy])
    print_table("Fine-tuning the whole encoder", ["", "seconds", "ratio", "accuracy"], rows)
    if not has_bfloat16:
        print("This CPU has no bfloat16 instructions, so mixed precision was not timed.")


if __name__ == "__main__":
    main()
