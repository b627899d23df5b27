# senseshift change threshold=above_noise threshold.k=2
_target_: senseshift.change.noise.threshold.AboveNoise
false_discovery_rate: 0.05  # of the test that a word's contexts differ by more than they do between documents
k: 1.0  # the least size of a change: standard deviations above words of like frequency; a model of uses has a fixed scale
population: auto  # those words: the shared vocabulary; or targets, or frequent (words with min_uses)
