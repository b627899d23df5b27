# How running text is read.
format: auto  # raw, tokenised, vertical, conllu or tei; auto tells raw text from the last three
layer: null  # token or lemma; null takes the lemmas of files that have them, and else the tokens
lowercase: null  # null lowers raw text and TEI, and keeps the case of the other formats
language: null  # of raw text: ja to split Japanese, or a code such as en for layer=lemma
wrapped: null  # whether raw text breaks its lines at a margin; null decides for each document
lemma_column: null  # of a vertical file, from 1; null finds it
