# senseshift change threshold=median
_target_: senseshift.change.thresholds.Median
population: auto  # the targets, or without any the frequent words; or vocabulary
