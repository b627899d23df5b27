# senseshift wsd dataset=tokens dataset.path=corpus.tsv dataset.columns.document=chapter
defaults:
  - /wsd_and_timeline/dataset/tokens@_here_
  - _self_

test: null  # another such table, for protocol=given_split; path is then the training part
dev: null  # likewise
