# senseshift wsd dataset=table dataset.path=uses.tsv dataset.columns.sense=Label
_target_: senseshift.data.readers.table.read_table
path: ???  # CSV, TSV, JSON Lines, Parquet or xlsx, with one example a row
test: null  # another such table, for protocol=given_split; path is then the training part
dev: null  # likewise
words: null  # [a,b] keeps only these lemmas
min_examples: 1  # words with fewer are left out
where: {}  # keeps the rows with a value in a column: dataset.where.genre=novel, or a list as in [novel,tale]
by: null  # a column for each of whose values the accuracy is also given
unit: auto  # what the tests count and unseen_documents holds out: author, work, document, sentence or a column; auto takes authors if there are enough, else works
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
  split: split
  id: id
  author: author
  title: title
  drawn: drawn  # random or picked, as annotate writes it; only the random rows are tested
sheet: null  # of an xlsx workbook that has several such tables
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
