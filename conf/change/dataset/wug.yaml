# senseshift change dataset=wug dataset.path=dwug_en model=contextual measure=apd
defaults:
  - /dataset_wug@_here_
