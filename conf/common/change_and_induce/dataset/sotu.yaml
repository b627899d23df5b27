# senseshift change dataset=sotu dataset.periods=[1790-1899,1900-2026]
defaults:
  - /dataset_targets@_here_
  - /dataset_selection@_here_
  - /dataset_spelling@_here_
  - _self_

_target_: senseshift.data.readers.sotu.read_sotu
periods: [1790-1899, 1900-2026]  # both ends count; null searches all years
lowercase: true  # whether words are counted in lower case
encoding: utf-8  # of the targets and gold files
