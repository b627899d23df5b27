# @package _global_
# senseshift wsd -m experiment=chj_wlsp_2019 dataset.path=CHJ-WLSP.txt dataset.chunagon=exports
# Komiya et al. (2022), the 2019 set with random splits. With -m, both of their models.
defaults:
  - override /dataset: chj_wlsp
  - override /protocol: random_split
  - override /model: bert_simple
  - _self_

dataset:
  works: [竹取, 土佐, 方丈, 徒然, 虎明]
  words: [
    為る, 一, 居る, 見る, 言う, 行く, 此れ, 今, 思う, 事, 時, 取る, 所, 心, 人,
    成る, 知る, 日, 物, 聞く, 又, 有る, 様, 来る, 或る, 下, 何, 家, 皆, 間,
    共, 月, 見える, 後, 国, 作る, 持つ, 書く, 女, 上, 身, 他, 男, 置く, 中,
    道, 読む, 内, 入る, 年, 彼, 付ける, 返る, 方, 万, 唯, 立つ, 良い,
  ]

model:
  encoder: tohoku-nlp/bert-base-japanese-whole-word-masking
  max_length: 512
  long_sentences: cut
  fold_unknown: false
  trainable_layers: all
  standardise: false
  optimizer: sgd
  schedule: constant
  head_rate_factor: 1
  weight_decay: 0.0
  batch_size: 8
  epochs: 20
  learning_rates: [0.00005]

trainer:
  precision: 32-true

hydra:
  sweeper:
    params:
      model: bert_simple,bert_multitask
