_target_: traps.Backwards
