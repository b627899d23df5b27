# senseshift wsd protocol=random_split protocol.trials=3
_target_: senseshift.wsd.splits.RandomSplit
test_share: 0.2
trials: 3
train_size: null  # at most so many training examples a word, and no dev part; sweep it for a learning curve
