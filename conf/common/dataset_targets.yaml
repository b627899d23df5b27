# Keys that several datasets of change have.
targets: null  # a file with one word a line, or [a,b]; without targets or gold, the run discovers words
gold_binary: null  # a file of words with 0 or 1
gold_graded: null  # a file of words with a number; higher is more change
