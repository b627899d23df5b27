# senseshift change model=collocation
_target_: senseshift.change.baselines.Collocation
window: 10
min_count: 5
