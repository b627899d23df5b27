# senseshift timeline dataset=table dataset.path=senses.tsv periods=[1800-1899,1900-1999]
defaults:
  - job
  - _self_
  - dataset: sotu_pseudowords
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

periods: null  # both ends count, and years may be negative: [-700--1,0-500]; null cuts up to eight round ones; with dataset.by, the groups to compare
min_uses: 10  # a word's periods with fewer are marked, and left out of its distances; an event needs so many on each side
run: null  # a wsd run that labels the uses without a person's sense, or all if none lacks one
figures: 10  # how many words to draw: first those with an event, then those that moved most

tracking:
  experiment: timeline

hydra:
  help:
    header: Trace each sense's share of a word's uses through time.
