# senseshift change threshold=median
_target_: senseshift.change.thresholds.median
population: auto  # the targets, or without any the frequent words; or vocabulary
