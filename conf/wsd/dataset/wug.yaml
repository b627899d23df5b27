# senseshift wsd dataset=wug dataset.path=dwug_en
_target_: senseshift.data.readers.dated_uses.read_wug_senses
path: null  # the folder that holds data and clusters; the clusters are the senses
name: null  # in place of path, a download: dwug_en, dwug_de or dwug_sv
words: null  # [plane_nn] keeps only these
min_examples: 1  # words with fewer are left out
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
