# senseshift change
defaults:
  - job
  - _self_
  - dataset: sotu
  - alignment: procrustes
  - measure: cosine
  - threshold: above_noise
  - control: none
  - trainer: default
  # A model may choose among the groups above, and an experiment among all.
  - model: sgns
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

min_uses: 30  # a discovery needs so many uses in the first and the last period, or on each side of its year
adjust: none  # frequency judges each distance among words of like frequency
max_pairs: 2000  # of each word, for a model that scores pairs of uses; 2000 allows 31 uses from each period

tracking:
  experiment: change

hydra:
  help:
    header: Find the words whose meaning changed between periods.
