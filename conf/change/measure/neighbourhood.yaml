# senseshift change measure=neighbourhood
_target_: senseshift.change.measures.neighbourhood
k: 25  # neighbours from each period
