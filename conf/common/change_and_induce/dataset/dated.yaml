# senseshift change dataset=dated dataset.path=letters dataset.periods=[1800-1899,1900-1999]
defaults:
  - /dataset_targets@_here_
  - /dataset_layout@_here_
  - /dataset_selection@_here_
  - /dataset_spelling@_here_
  - _self_

_target_: senseshift.data.readers.dated.read_dated
path: ???  # a folder, zip or glob of dated files; a TEI or vertical file; or a table of texts
periods: null  # two or more, as in [-700--1,0-500], where both ends count; null searches all years
metadata: null  # a table with each file's name, and any of its date, author, title and further columns
columns:  # a table's headers
  file: file  # of metadata; or filename
  text: text
  date: date  # or year
  title: title  # or document or id; optional
  author: author  # or speaker; optional
sheet: null  # of an xlsx workbook that has several such tables
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
