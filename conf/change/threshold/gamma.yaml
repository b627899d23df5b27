# senseshift change threshold=gamma
_target_: senseshift.change.thresholds.Gamma
quantile: 0.75
population: auto  # the targets, or without any the frequent words; or vocabulary
