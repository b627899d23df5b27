# senseshift induce clustering=ward clustering.max_senses=4
_target_: senseshift.induce.clustering.Ward
max_senses: 8  # the silhouette chooses from 2 to so many, and never 1
