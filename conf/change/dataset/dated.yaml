# senseshift change dataset=dated dataset.path=letters dataset.periods=[1800-1899,1900-1999]
_target_: senseshift.data.dated.read_dated
path: ???  # a folder or glob with a year in each file's name, or a table
periods: ???  # two or more; both ends count, and years may be negative: [-700--1,0-500]
targets: null  # a file with one word a line, or [a,b]; without targets or gold, the run discovers words
gold_binary: null  # a file of words with 0 or 1
gold_graded: null  # a file of words with a number; higher is more change
format: auto  # raw, tokenised, vertical or conllu; auto tells raw text from the last two
layer: null  # token or lemma; null takes the lemmas of vertical and CoNLL-U files, and the tokens of raw text
lowercase: null  # null lowers raw text and keeps the case of the other formats
language: null  # of raw text: ja to split Japanese, or a code such as en for layer=lemma
wrapped: null  # whether raw text breaks its lines at a margin; null decides for each document
lemma_column: null  # of a vertical file, from 1; null finds it
columns:  # a table's headers
  text: text
  date: date  # or year
  title: title  # or document or id; optional
sheet: null  # of an xlsx workbook that has several such tables
encoding: utf-8
