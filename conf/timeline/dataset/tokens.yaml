# senseshift timeline dataset=tokens dataset.path=corpus.tsv dataset.columns.document=chapter
defaults:
  - /dataset_tokens@_here_
