# senseshift wsd dataset=sotu_pseudowords dataset.examples=100
_target_: senseshift.data.readers.pseudowords.read_sotu_pseudowords
pairs: [money-peace, treaty-tariff, children-vessels]  # each becomes one made-up word: moneypeace
examples: 300  # for each pair, half from each of its words
words: null  # [moneypeace] keeps only that
min_examples: 1  # a word with fewer uses is left out
