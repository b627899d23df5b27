# senseshift change threshold=mean
_target_: senseshift.change.thresholds.Mean
population: auto  # the shared vocabulary; or targets, or frequent (words with min_uses)
