# senseshift wsd protocol=random_split protocol.trials=3
_target_: senseshift.wsd.splits.RandomSplit
test_share: 0.2  # the part of the examples that each trial tests
trials: 3  # how often the examples are split anew
train_size: null  # at most so many training examples a word, and no dev part; sweep it for a learning curve
