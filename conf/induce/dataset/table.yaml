# senseshift induce dataset=table dataset.path=uses.tsv
defaults:
  - /dataset_targets@_here_
  - _self_

_target_: senseshift.data.readers.unlabelled_uses.read_table_uses
path: ???  # one use a row, as for wsd; senses are optional, and serve as gold
periods: null  # such as [1800-1899,1900-1999]; null takes a column period, or else cuts up to eight round ones
where: {}  # keeps the rows with a value in a column: dataset.where.genre=novel, or a list as in [novel,tale]
by: null  # a column whose values are compared in place of periods; periods then names them, as in [F,M]
unit: auto  # what the tests count: author, work, document or a column; auto takes authors if there are enough, else works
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
  author: author
  title: title
sheet: null  # of an xlsx workbook that has several such tables
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
