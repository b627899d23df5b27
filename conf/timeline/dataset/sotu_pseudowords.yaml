# senseshift timeline dataset=sotu_pseudowords dataset.examples=100
defaults:
  - /wsd_and_timeline/dataset/sotu_pseudowords@_here_
  - _self_

_target_: senseshift.data.readers.dated_uses.read_dated_pseudowords
