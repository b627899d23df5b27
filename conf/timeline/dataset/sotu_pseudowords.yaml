# senseshift timeline dataset=sotu_pseudowords dataset.examples=100
defaults:
  - /dataset_sotu_pseudowords@_here_
  - _self_

_target_: senseshift.data.readers.dated_uses.read_dated_pseudowords
