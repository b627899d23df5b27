# @package _global_
# senseshift change experiment=change_best
# One recipe for all corpora, chosen on planted change and on shuffles. See docs/reference/results.md.
defaults:
  - override /threshold: above_noise
  - override /model: contexts

adjust: frequency
