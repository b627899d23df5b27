"""A data frame as a file, so that it is read, checked and recorded as any table is."""

import hashlib
from pathlib import Path

import pandas as pd

from senseshift.errors import InputError


def frame_file(frame: pd.DataFrame, folder: Path) -> Path:
    """Save a data frame in `folder` as JSON Lines, so that a line's number is its row's, and return the file.

    The file is named by its content, so the same frame gives the same job.
    """
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    if frame.empty or not frame.columns.is_unique:
        raise InputError(f"The data frame has {'no rows' if frame.empty else 'two columns of one name'}. Check it.")
    # One missing value turns a column of whole numbers into floats, and sense 1 would become 1.0.
    content = frame.convert_dtypes().to_json(orient="records", lines=True, date_format="iso", default_handler=str)
    file = folder / f"frame_{hashlib.sha256(content.encode()).hexdigest()[:12]}.jsonl"
    if not file.exists() or file.read_text(encoding="utf-8") != content:
        folder.mkdir(parents=True, exist_ok=True)
        file.write_text(content, encoding="utf-8")
    return file
