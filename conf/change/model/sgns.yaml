# senseshift change model=sgns model.dim=300
_target_: senseshift.change.models.sgns.model.Sgns
dim: 300
window: 10
epochs: 5
min_count: 5  # rarer words get no vector
negative: 5
negative_exponent: 0.75  # as in the authors' code; the paper's text describes 1
sample: 0.001
learning_rate: 0.025
workers: 1  # threads for each period; with more than one, a seed no longer repeats exactly
engine: gensim  # or fast
repeats: 1  # average the scores of this many seeds
