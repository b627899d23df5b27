# senseshift change dataset=corpora dataset.old=1900.txt dataset.new=2000.txt dataset.targets=words.txt
# senseshift induce dataset=corpora dataset.old=1900.txt dataset.new=2000.txt dataset.targets=words.txt
defaults:
  - /dataset_targets@_here_
  - /dataset_layout@_here_
  - /dataset_selection@_here_
  - /dataset_spelling@_here_
  - _self_

_target_: senseshift.data.readers.corpora.read_corpora
old: ???  # a file, a folder, a zip or a glob
new: ???  # the same for the later period
metadata: null  # a table with each file's name, and any of its date, author, title and further columns
columns:  # that table's headers
  file: file  # or filename
  date: date  # or year; optional
  title: title  # optional
  author: author  # or speaker; optional
sheet: null  # of an xlsx workbook that has several such tables
periods: null  # with by, the groups to compare; null is all
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
