# senseshift change dataset=dated dataset.path=letters dataset.periods=[1800-1899,1900-1999]
defaults:
  - /dataset_dated@_here_
