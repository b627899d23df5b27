# senseshift change alignment=initialization
_target_: senseshift.change.alignment.Initialization
