"""The options that the tasks `change` and `induce` share."""
