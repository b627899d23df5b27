# senseshift wsd model=mfs model.per_document=true
_target_: senseshift.wsd.models.counting.MostFrequentSense
per_document: false  # count within each document
