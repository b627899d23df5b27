# senseshift induce dataset=semeval dataset.path=semeval2020_ulscd_eng
defaults:
  - /dataset_semeval@_here_
