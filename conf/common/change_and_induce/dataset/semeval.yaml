# senseshift change dataset=semeval dataset.path=semeval2020_ulscd_lat
# senseshift induce dataset=semeval dataset.path=semeval2020_ulscd_eng
defaults:
  - /dataset_spelling@_here_
  - _self_

_target_: senseshift.data.readers.semeval.read_semeval
path: null  # the folder that holds corpus1 and corpus2
name: null  # in place of path, a download: english, german, latin or swedish
layer: lemma  # or token
targets: null  # null is the folder's targets.txt
gold_binary: null  # null is its truth/binary.txt
gold_graded: null  # null is its truth/graded.txt
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
