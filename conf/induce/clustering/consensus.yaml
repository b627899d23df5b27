# senseshift induce clustering=consensus clustering.cut=0.3
_target_: senseshift.induce.clustering.Consensus
cut: auto  # 0.37, or 0.55 with a sense encoder; lower gives more senses
split: 0.55  # a cluster whose periods differ is split if its parts are this share of cut apart; null never splits
