# senseshift change threshold=stopword_bins
_target_: senseshift.change.thresholds.StopwordBins
stop_list: null  # a file with one word a line; null takes the most frequent shared words
words: 200  # how many of those
bins: 10
