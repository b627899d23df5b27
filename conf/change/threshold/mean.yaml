# senseshift change threshold=mean
_target_: senseshift.change.thresholds.mean
population: auto  # the shared vocabulary; or targets, or frequent (words with min_uses)
