"""The options that the tasks `wsd` and `timeline` share."""
