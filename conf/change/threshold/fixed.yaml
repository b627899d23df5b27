# senseshift change threshold=fixed threshold.value=0.6
_target_: senseshift.change.thresholds.fixed
value: ???  # the score from which a word counts as changed
