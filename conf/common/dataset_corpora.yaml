# Keys of dataset=corpora, for change and induce.
defaults:
  - /dataset_targets@_here_
  - /dataset_layout@_here_
  - _self_

_target_: senseshift.data.readers.corpora.read_corpora
old: ???  # a file, a folder, a zip or a glob
new: ???
encoding: utf-8
