# senseshift induce dataset=wug dataset.path=dwug_en
defaults:
  - /dataset_wug@_here_
  - _self_

_target_: senseshift.data.readers.unlabelled_uses.read_graph_uses
