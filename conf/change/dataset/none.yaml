# senseshift change model=vectors model.old=1900.vec model.new=2000.vec dataset.targets=words.txt
_target_: senseshift.data.no_text.read_no_text
targets: null  # a file with one word a line, or [a,b]; without targets or gold, the run discovers words
gold_binary: null  # a file of words with 0 or 1
gold_graded: null  # a file of words with a number; higher is more change
encoding: utf-8
