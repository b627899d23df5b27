# senseshift wsd protocol=given_split dataset=table dataset.path=uses.tsv
_target_: senseshift.wsd.splits.GivenSplit
train_size: null  # at most so many training examples a word, and no dev part; sweep it for a learning curve
