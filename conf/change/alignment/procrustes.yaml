# senseshift change alignment=procrustes alignment.anchors=1000
_target_: senseshift.change.alignment.Procrustes
centre: true  # subtract each period's mean vector
anchors: null  # fit on this many of the most frequent words; null is all shared words
