# senseshift change dataset=sotu dataset.periods=[1790-1899,1900-2026]
defaults:
  - /dataset_sotu@_here_
