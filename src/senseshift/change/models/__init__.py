"""The options of `model` for `change`."""
