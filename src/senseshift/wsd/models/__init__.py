"""The options of `model` for `wsd`."""
