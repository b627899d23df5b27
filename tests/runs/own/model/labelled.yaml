_target_: traps.Labelled
per_document: false
encoder: one hot
