# senseshift wsd
defaults:
  - job
  - _self_
  - dataset: sotu_pseudowords
  - protocol: cross_validation
  - trainer: default
  - callbacks: none
  - model: bert_frozen
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

save_model: false  # refit on all labelled data, and log a model for `senseshift predict`

tracking:
  experiment: wsd

hydra:
  help:
    header: Train and test word sense disambiguation.
