# senseshift induce dataset=sotu 'dataset.targets=[power,union]'
defaults:
  - /change_and_induce/dataset/sotu@_here_
  - _self_

targets: [issues, power]  # or a file with one word a line
