# senseshift induce dataset=wug dataset.path=dwug_en
defaults:
  - /change_and_induce/dataset/wug@_here_
  - _self_

_target_: senseshift.data.readers.unlabelled_uses.read_graph_uses
