# senseshift change control=none
_target_: senseshift.change.controls.NoControl
