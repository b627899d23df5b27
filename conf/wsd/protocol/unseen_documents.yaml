# senseshift wsd protocol=unseen_documents protocol.folds=4
_target_: senseshift.wsd.splits.UnseenDocuments
folds: 5  # each holds out whole documents
trials: 1  # how often the examples are split anew
dev: true
train_size: null  # at most so many training examples a word, and no dev part; sweep it for a learning curve
