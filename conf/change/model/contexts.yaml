# senseshift change model=contexts
_target_: senseshift.change.models.contexts.Contexts
dim: 64
window: 5  # words on each side; nearer ones count more
min_count: 5  # rarer words get no score
