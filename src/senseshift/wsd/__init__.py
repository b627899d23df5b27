"""Word sense disambiguation: training models on labelled uses, testing them, and tagging new text."""
