# senseshift wsd dataset=chj_wlsp dataset.path=CHJ-WLSP.txt dataset.chunagon=exports dataset.words=[心,人]
defaults:
  - /dataset_chj_wlsp@_here_
