"""Labelling uses in a browser: which use to ask about next, the table of labels, and the page."""
