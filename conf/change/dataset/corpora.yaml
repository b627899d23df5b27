# senseshift change dataset=corpora dataset.old=1900.txt dataset.new=2000.txt dataset.targets=words.txt
_target_: senseshift.data.corpora.read_corpora
old: ???  # a file, a folder or a glob
new: ???
targets: null  # a file with one word a line, or [a,b]; without targets or gold, the run discovers words
gold_binary: null  # a file of words with 0 or 1
gold_graded: null  # a file of words with a number; higher is more change
format: auto  # raw, tokenised, vertical or conllu; auto tells raw text from the last two
layer: null  # token or lemma; null takes the lemmas of vertical and CoNLL-U files, and the tokens of raw text
lowercase: null  # null lowers raw text and keeps the case of the other formats
language: null  # of raw text: ja to split Japanese, or a code such as en for layer=lemma
wrapped: null  # whether raw text breaks its lines at a margin; null decides for each document
lemma_column: null  # of a vertical file, from 1; null finds it
encoding: utf-8
