_target_: traps.Watched
min_count: 5
