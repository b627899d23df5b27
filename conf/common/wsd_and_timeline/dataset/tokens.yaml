# senseshift timeline dataset=tokens dataset.path=corpus.tsv dataset.columns.document=chapter
_target_: senseshift.data.readers.tokens.read_tokens
path: ???  # CSV, TSV, JSON Lines, Parquet or xlsx, with one token a row
words: null  # [a,b] keeps only these lemmas
min_examples: 1  # words with fewer are left out
columns:  # the table's headers; null ignores an optional column
  surface: surface  # or token or form
  lemma: lemma  # the word to disambiguate
  sense: sense  # blank if none
  document: document
  boundary: boundary  # B at a sentence's start, I elsewhere
  sentence: sentence  # in place of boundary: the sentence's number or name
  year: year
  split: split
sheet: null  # of an xlsx workbook that has several such tables
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
