"""Editions in TEI: their running text, their lemmas, and the date of the work."""

from senseshift.data.corpus.tei.reader import is_tei, read_tei, tei_headings, tei_sample

__all__ = ["is_tei", "read_tei", "tei_headings", "tei_sample"]
