# @package _global_
# senseshift wsd -m experiment=chj_wlsp_2019_cv dataset.path=CHJ-WLSP.txt dataset.chunagon=exports
# Komiya et al. (2022), the 2019 set with cross-validation. With -m, both of their models.
defaults:
  - chj_wlsp_2019
  - override /protocol: cross_validation
  - _self_

model:
  epochs: 30
  learning_rates: [0.00001, 0.0001, 0.001]
