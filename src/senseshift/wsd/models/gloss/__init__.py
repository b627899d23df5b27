"""One model for all words: a bi-encoder of uses and glosses."""
