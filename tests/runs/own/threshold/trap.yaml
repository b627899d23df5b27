_target_: traps.threshold
k: 1
