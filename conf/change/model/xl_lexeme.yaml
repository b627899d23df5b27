# @package _global_
# senseshift change dataset=wug dataset.path=dwug_en model=xl_lexeme
# Cassotti et al. (2023): XLM-R large, tuned to tell whether two uses of a word have one sense.
defaults:
  - contextual
  - _self_

model:
  encoder: pierluigic/xl-lexeme
  layer: [-1]
  standardise: false
  max_length: 128
  fold_unknown: false
  markers: [<t>, </t>]
