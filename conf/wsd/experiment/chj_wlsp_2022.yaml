# @package _global_
# senseshift wsd -m experiment=chj_wlsp_2022 dataset.path=CHJ-WLSP.txt dataset.chunagon=exports
# Komiya et al. (2022), the 2022 set with cross-validation. With -m, both of their models.
defaults:
  - chj_wlsp_2019_cv
  - _self_

dataset:
  works: [竹取, 土佐, 方丈, 徒然, 虎明, 今昔, 宇治, 十訓, 太陽, 小読]
  words: [
    為る, 一, 居る, 見る, 言う, 行く, 此れ, 今, 思う, 事, 時, 取る, 所, 心, 人,
    成る, 知る, 日, 物, 聞く, 又, 有る, 様, 来る, 我, 者, 出でる, 申す, 是, 然る,
    其, 程, 無い,
  ]
