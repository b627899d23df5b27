"""`senseshift predict`."""

import re
import sys
import tempfile
from pathlib import Path
from typing import Annotated

from senseshift.commands import Uri
from senseshift.errors import InputError
from senseshift.runs.interrupts import interruptible


def predict(
    run: Annotated[str | None, "the run's id or name"] = None,
    input: Annotated[str | None, "a table, or a corpus: a file, a folder, a zip or a glob"] = None,
    text: Annotated[str | None, "a sentence, in place of input"] = None,
    output: Annotated[str | None, "the TSV file to write; by default the terminal"] = None,
    columns: Annotated[
        dict[str, str] | None, "a table's other headers, as in columns.text=Sentence", "columns."
    ] = None,
    metadata: Annotated[str | None, "a table with each file's name and date"] = None,
    sheet: Annotated[str | None, "of an xlsx workbook"] = None,
    encoding: Annotated[str, "of the input; by default utf-8"] = "utf-8",
    encoder: Annotated[str | None, "where a local encoder lies now, if it has moved"] = None,
    force: Annotated[str, "true replaces an output that holds something else"] = "false",
    accelerator: Annotated[str, "cpu, gpu, cuda or mps; by default a GPU if any", "trainer.accelerator"] = "auto",
    devices: Annotated[str, "the GPU to use, as in [2]; by default the first", "trainer.devices"] = "auto",
    uri: Uri = None,
) -> None:
    """tag new text with the model of a run that had save_model=true"""
    from senseshift.memory import keep_freed_memory
    from senseshift.runs.config.overrides import read_value
    from senseshift.runs.inputs import Inputs
    from senseshift.runs.output_files import write_output
    from senseshift.runs.prediction import check_output, hardware_of, tag, write_tagged
    from senseshift.terminal import print_table, say

    if run is None or (input is None) == (text is None):
        raise InputError("Give run=ID, and either input=FILE or text='a sentence'.")
    if input and " " in input and not re.search(r"[*/]|\.\w+$", input) and not Path(input).exists():
        raise InputError("input names no file or folder. To tag a sentence, give it as text='…'.")
    target = Path(output).expanduser() if output else None
    inputs = Inputs([input, metadata, encoder])
    if target:
        check_output(target, inputs, force == "true")
    keep_freed_memory()
    hardware = hardware_of(accelerator, read_value(devices))
    with interruptible(), tag(run, input, text, columns, sheet, encoding, encoder, hardware, uri, metadata) as chunks:
        if target:
            with tempfile.TemporaryFile() as file:
                count = write_tagged(chunks, file)
                file.seek(0)
                write_output(file, target, inputs)
            say(f"Wrote {count:,} uses to {target}.")
        elif text:
            found = list(chunks)
            shown = [name for name in ("lemma", "sense", "probability", "target", "start", "gloss") if name in found[0]]
            print_table(text, shown, (row for chunk in found for row in chunk[shown].itertuples(index=False)))
        else:
            write_tagged(chunks, sys.stdout.buffer)
