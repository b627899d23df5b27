"""The files of one timeline run."""

import re
from collections.abc import Mapping
from pathlib import Path

from anyascii import anyascii

from senseshift.report.render.page import write_page
from senseshift.report.render.tables import readable
from senseshift.report.tsv import write_tsv
from senseshift.task import Checks
from senseshift.timeline.pipeline import TimelineResult

_MOST_WORDS = 100


def write_timeline_report(
    result: TimelineResult, checks: Checks, settings: Mapping[str, str], command: str, folder: Path
) -> None:
    """Write each table as `<stem>.tsv`, a figure for each word, and `report.html`."""
    from senseshift.report.timeline.figure import MOST_SENSES, draw_timeline

    for stem, table in result.tables.items():
        write_tsv(table, folder / f"{stem}.tsv")
    shares, annotated = result.tables["shares"], result.tables["annotated_shares"] if result.is_compared else None
    words = []
    for number, word in enumerate(result.tables["scores"]["word"][:_MOST_WORDS], 1):
        own = shares[shares["lemma"] == word]
        panels = {"": own}
        if annotated is not None and (annotated["lemma"] == word).any():
            panels = {"annotated": annotated[annotated["lemma"] == word], "model-labelled": own}
        figure = folder / f"timeline_{number}_{re.sub(r'[^a-z0-9]+', '-', anyascii(word).lower())[:30]}.png"
        draw_timeline(word, panels, figure)
        words.append((word, figure, readable(own.drop(columns="lemma"), shares=("share", "low", "high"))))
    write_page(
        "timeline.html",
        folder / "report.html",
        result=result,
        words=words,
        most_senses=MOST_SENSES,
        checks=checks,
        settings=settings,
        command=command,
    )
