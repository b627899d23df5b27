# senseshift change dataset=wug dataset.path=dwug_en model=contextual measure=apd
_target_: senseshift.data.readers.wug.read_wug
path: null  # the folder that holds data and stats
name: null  # in place of path, a download: dwug_en, dwug_de or dwug_sv
periods: null  # the groupings to compare, oldest first; null is all
targets: null  # a file with one word a line, or [a,b]; null is every word
gold_binary: null  # null is change_binary in stats_groupings
gold_graded: null  # null is change_graded there, or else minus COMPARE
encoding: utf-8  # that of the files, such as utf-8, cp1252 or shift_jis
