# senseshift induce dataset=table dataset.path=uses.tsv
defaults:
  - /dataset_targets@_here_
  - _self_

_target_: senseshift.data.readers.unlabelled_uses.read_table_uses
path: ???  # one use a row, as for wsd; senses are optional, and serve as gold
periods: null  # such as [1800-1899,1900-1999]; null takes a column period, or else cuts up to eight round ones
columns:  # the table's headers; null ignores an optional column
  lemma: lemma
  sense: sense
  text: text
  start: start
  end: end
  left: left
  target: target
  right: right
  document: document
  year: year
  period: period
  id: id
sheet: null  # of an xlsx workbook that has several such tables
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
