# senseshift change model=vectors model.old=1900.vec model.new=2000.vec alignment=none
# For vectors that share one space already.
_target_: senseshift.change.alignment.Alignment
