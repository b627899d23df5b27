# @package _global_
# senseshift wsd experiment=wsd_best dataset=table dataset.path=uses.tsv
# One recipe for all languages. See docs/reference/results.md for the sets that it was developed on.
defaults:
  - override /model: hybrid

model:
  train_on_dev: true
