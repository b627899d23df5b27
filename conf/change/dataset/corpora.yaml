# senseshift change dataset=corpora dataset.old=1900.txt dataset.new=2000.txt dataset.targets=words.txt
defaults:
  - /dataset_corpora@_here_
