# senseshift induce model=xl_lexeme clustering=average_linkage
# Cassotti et al. (2023): XLM-R large, tuned to tell whether two uses of a word have one sense.
defaults:
  - contextual
  - _self_

encoder: pierluigic/xl-lexeme
layer: [-1]
context: 0  # its vector is the whole input's already
ignore_form: false
ignore_period: false
max_length: 128
fold_unknown: false
markers: [<t>, </t>]
