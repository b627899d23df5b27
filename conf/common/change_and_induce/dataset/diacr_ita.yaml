# senseshift change dataset=diacr_ita dataset.path=unita
# senseshift induce dataset=diacr_ita dataset.path=unita
defaults:
  - /dataset_spelling@_here_
  - _self_

_target_: senseshift.data.readers.diacr_ita.read_diacr_ita
path: ???  # the folder that holds T0.txt.gz and T1.txt.gz
layer: lemma  # or token
lowercase: false  # whether words are counted in lower case
targets: null  # null is the folder's targets.txt
gold_binary: null  # null is its gold.txt
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
