# senseshift change model=frequency
_target_: senseshift.change.baselines.Frequency
min_count: 5
