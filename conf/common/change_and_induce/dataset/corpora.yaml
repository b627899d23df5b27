# senseshift change dataset=corpora dataset.old=1900.txt dataset.new=2000.txt dataset.targets=words.txt
# senseshift induce dataset=corpora dataset.old=1900.txt dataset.new=2000.txt dataset.targets=words.txt
defaults:
  - /dataset_targets@_here_
  - /dataset_layout@_here_
  - _self_

_target_: senseshift.data.readers.corpora.read_corpora
old: ???  # a file, a folder, a zip or a glob
new: ???  # the same for the later period
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
