# senseshift timeline dataset=sotu_pseudowords dataset.examples=100
defaults:
  - /dataset_sotu_pseudowords@_here_
