# senseshift wsd dataset=chj_wlsp dataset.path=CHJ-WLSP.txt dataset.chunagon=exports dataset.words=[心,人]
# senseshift timeline dataset=chj_wlsp dataset.path=CHJ-WLSP.txt dataset.chunagon=exports dataset.words=[心,人]
_target_: senseshift.data.readers.chj_wlsp.reader.read_chj_wlsp
path: ???  # the txt or the xlsx: a file, a folder or a glob
chunagon: null  # Chunagon search exports that restore the masked release: a file, a folder or a glob
words: null  # lemmas (語彙素); null is every word with a sense
works: null  # of 竹取 土佐 方丈 徒然 虎明 今昔 宇治 十訓 太陽 小読; null is all
min_examples: 1  # words with fewer are left out
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
