# senseshift change measure=neighbourhood
_target_: senseshift.change.measures.Neighbourhood
k: 25  # neighbours from each period
