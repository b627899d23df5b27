# @package _global_
# senseshift change -m experiment=diacr_ita dataset.path=unita
# Kaiser et al. (2020). With -m, their four submissions; without, the winning one.
defaults:
  - override /dataset: diacr_ita
  - override /alignment: procrustes
  - override /measure: cosine
  - override /threshold: mean_std
  - override /model: sgns

hydra:
  sweeper:
    params:
      model.dim: 300,500
      threshold: mean_std,median
