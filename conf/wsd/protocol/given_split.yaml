# senseshift wsd protocol=given_split dataset=table dataset.path=uses.tsv
_target_: senseshift.wsd.splits.GivenSplit
