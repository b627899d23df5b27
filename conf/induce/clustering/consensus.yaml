# senseshift induce clustering=consensus clustering.cut=0.3
_target_: senseshift.induce.clustering.Consensus
cut: 0.37  # lower gives more senses; a share of the mean distance between two uses of an ordinary word
