# senseshift change threshold=calibrated threshold.value=0.05
_target_: senseshift.change.thresholds.Calibrated
value: 0.05  # the false discovery rate
shuffles: 3  # each is one more training
