# senseshift change threshold=random_words
_target_: senseshift.change.thresholds.RandomWords
words: 200
quantile: 0.9
