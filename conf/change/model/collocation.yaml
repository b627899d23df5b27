# senseshift change model=collocation
_target_: senseshift.change.models.baselines.Collocation
window: 10
min_count: 5
