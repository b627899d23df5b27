# senseshift wsd dataset=all_words dataset.path=semcor.tsv.gz dataset.test=ALL.data.xml protocol=given_split
_target_: senseshift.data.readers.all_words.reader.read_all_words
path: null  # a table with one example a row, NAME.data.xml with NAME.gold.key.txt beside it, or Raganato et al.'s folder
name: null  # in place of path, a download: raganato, in which SemCor trains, SemEval-2007 is dev, and ALL is test
test: null  # another such file, for protocol=given_split; path is then the training part
dev: null  # likewise; it may be a part of the test set
glosses: null  # WordNet's dict folder, or a table of lemma, sense and gloss, and perhaps pos and rank
words: null  # [a,b] keeps only these lemmas
columns:  # the headers of the tables of examples; null ignores an optional column
  lemma: lemma
  sense: sense
  text: text
  start: start
  end: end
  left: left
  target: target
  right: right
  pos: pos
  gloss: gloss
  subset: subset
  document: document
  year: year
  split: split
  id: id
sheet: null  # of an xlsx workbook that has several such tables
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
