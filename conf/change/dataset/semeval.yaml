# senseshift change dataset=semeval dataset.path=semeval2020_ulscd_lat
defaults:
  - /dataset_semeval@_here_
