# senseshift change model=frequency
_target_: senseshift.change.models.baselines.Frequency
min_count: 5
