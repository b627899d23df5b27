# senseshift change measure=euclidean
_target_: senseshift.change.measures.euclidean
