defaults:
  - bert_simple
  - _self_

_target_: traps.Tuned
epochs: 2
