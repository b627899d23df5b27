# senseshift induce dataset=sotu 'dataset.targets=[power,union]'
defaults:
  - /dataset_sotu@_here_
  - _self_

targets: [issues, power]  # or a file with one word a line
