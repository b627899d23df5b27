"""The files, the page and the terminal's summary of an `induce` run."""
