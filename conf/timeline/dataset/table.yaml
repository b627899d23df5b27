# senseshift timeline dataset=table dataset.path=senses.tsv
_target_: senseshift.data.readers.dated_uses.read_dated_uses
path: ???  # one use a row, with its lemma and year, and its sense or, for run=, its text
words: null  # [a,b] keeps only these lemmas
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
  drawn: drawn  # random or picked, as annotate writes it; only the random rows give shares
  run: run  # who gave the sense: a wsd run's id, induced, or nothing for a person
sheet: null  # of an xlsx workbook that has several such tables
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
