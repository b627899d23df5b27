# senseshift induce 'dataset.targets=[power,union]'
defaults:
  - job
  - _self_
  - dataset: sotu
  - model: contextual
  - clustering: consensus
  - trainer: default
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

max_uses: auto  # of each word, in equal parts for the periods; auto is 400 of a corpus, and up to 5,000 of a table
min_share: 0.02  # a cluster with less of its word's uses is left unassigned
assign_all: false  # give every use the nearest sense, also those of a table or a usage graph beyond max_uses

tracking:
  experiment: induce

hydra:
  help:
    header: Find the senses of words without labels, by clustering their uses.
