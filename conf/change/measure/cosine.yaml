# senseshift change measure=cosine
_target_: senseshift.change.measures.cosine
