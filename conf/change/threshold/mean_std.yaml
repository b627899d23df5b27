# senseshift change threshold=mean_std
_target_: senseshift.change.thresholds.MeanStd
k: 1.0  # standard deviations above the mean
population: auto  # the shared vocabulary; or targets, or frequent (words with min_uses)
