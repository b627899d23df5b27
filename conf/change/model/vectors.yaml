# @package _global_
# senseshift change model=vectors model.old=1900.vec model.new=2000.vec
defaults:
  - override /dataset: none

model:
  _target_: senseshift.change.models.vectors.Vectors
  old: ???  # word2vec's text or binary format
  new: ???  # the same for the later period
  encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
