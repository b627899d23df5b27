# senseshift induce clustering=kmeans clustering.max_senses=4
_target_: senseshift.induce.clustering.KMeans
max_senses: 8  # the silhouette chooses from 2 to so many, and never 1
