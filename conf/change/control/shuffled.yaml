# senseshift change control=shuffled
_target_: senseshift.change.controls.Shuffled
