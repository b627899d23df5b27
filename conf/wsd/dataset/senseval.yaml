# senseshift wsd dataset=senseval dataset.path=EnglishLS.train dataset.key=EnglishLS.train.key
_target_: senseshift.data.readers.senseval.read_senseval
path: ???  # lexical-sample XML: a file, a folder or a glob
test: null  # more of it, for protocol=given_split; path is then the training part
key: null  # one key file or a list; null takes the .key beside each XML file, and the XML's own answers
words: null  # [bank.n,ask.v] keeps only these items
min_examples: 1  # words with fewer are left out
encoding: utf-8  # of the key files, and of XML that declares none
