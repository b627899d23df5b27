"""The files that hold a labelling: the table of labels, the list of senses and the history of changes."""
