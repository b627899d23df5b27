# senseshift induce clustering=affinity_propagation clustering.damping=0.9
_target_: senseshift.induce.clustering.AffinityPropagation
damping: 0.7  # from 0.5 up to 1
