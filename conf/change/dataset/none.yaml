# senseshift change model=vectors model.old=1900.vec model.new=2000.vec dataset.targets=words.txt
defaults:
  - /dataset_targets@_here_
  - _self_

_target_: senseshift.data.readers.no_text.read_no_text
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
