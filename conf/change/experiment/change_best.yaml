# @package _global_
# senseshift change experiment=change_best
# One static recipe for all corpora, chosen on planted change in the built-in corpus. See docs/results.md.
defaults:
  - override /alignment: temporal_referencing
  - override /model: sgns

adjust: frequency

model:
  engine: fast
  dim: 100
  window: 3
  repeats: 3
