"""The options of `dataset`, and word vectors."""
