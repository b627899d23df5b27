# senseshift induce dataset=dated dataset.path=novels 'dataset.targets=[gare,train,tout de suite]'
defaults:
  - /change_and_induce/dataset/dated@_here_
  - _self_

periods: null  # such as [1800-1899,1900-1999]; null cuts up to eight round ones
