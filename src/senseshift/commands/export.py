"""`senseshift export`."""

from pathlib import Path
from typing import Annotated

from senseshift.commands import Uri
from senseshift.errors import InputError


def export(
    run: Annotated[str | None, "the id or name of a run of model=gloss that had save_model=true"] = None,
    output: Annotated[str | None, "the new folder to write"] = None,
    encoder: Annotated[str | None, "where the local encoder that it started from lies now, if it has moved"] = None,
    uri: Uri = None,
) -> None:
    """write the encoder that a run tuned as a Hugging Face folder, with a model card"""
    from senseshift.runs.tracking.store import tracking_uri
    from senseshift.runs.tuned_encoders import export_encoder
    from senseshift.terminal import say

    if not (run and output):
        raise InputError("Give run=NAME and output=FOLDER.")
    export_encoder(run, Path(output).expanduser(), encoder, tracking_uri(uri))
    say(f"Wrote the encoder to {output}. Add a licence to its README.md before you publish it.")
