# senseshift induce clustering=consensus clustering.cut=0.3
_target_: senseshift.induce.clustering.Consensus
cut: auto  # 0.37, or 0.55 with a sense encoder; lower gives more senses
split: 0.5  # a part that some periods all but lack is split off if it lies this share of cut away; null never splits
