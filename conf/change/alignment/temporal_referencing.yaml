# senseshift change alignment=temporal_referencing
_target_: senseshift.change.alignment.TemporalReferencing
