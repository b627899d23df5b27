# senseshift induce clustering=average_linkage clustering.quantile=0.7
_target_: senseshift.induce.clustering.AverageLinkage
quantile: 0.6  # of the distances between two uses of an ordinary word; lower gives more senses
