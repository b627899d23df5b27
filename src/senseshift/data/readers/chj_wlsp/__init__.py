"""The sense-tagged Corpus of Historical Japanese."""
