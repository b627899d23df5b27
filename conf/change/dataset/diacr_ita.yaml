# senseshift change dataset=diacr_ita dataset.path=unita
defaults:
  - /dataset_diacr_ita@_here_
