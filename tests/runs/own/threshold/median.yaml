# Has the name of a built-in option.
_target_: senseshift.change.thresholds.fixed
value: 0.125
