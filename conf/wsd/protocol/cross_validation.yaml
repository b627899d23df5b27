# senseshift wsd protocol=cross_validation protocol.folds=5
_target_: senseshift.wsd.splits.CrossValidation
folds: 5
trials: 1  # repeats, each with other folds
dev: true  # keep one fold for choosing the epoch and the rate, so five folds give 3:1:1
train_size: null  # at most so many training examples a word, and no dev part; sweep it for a learning curve
