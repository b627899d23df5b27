"""The files, the page and the terminal's summary of a `change` run."""
