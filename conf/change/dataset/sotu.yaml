# senseshift change dataset=sotu dataset.periods=[1790-1899,1900-2026]
_target_: senseshift.data.sotu.read_sotu
periods: [1790-1899, 1900-2026]  # both ends count
targets: null  # a file with one word a line, or [a,b]; without targets or gold, the run discovers words
gold_binary: null  # a file of words with 0 or 1
gold_graded: null  # a file of words with a number; higher is more change
lowercase: true
encoding: utf-8  # of the targets and gold files
