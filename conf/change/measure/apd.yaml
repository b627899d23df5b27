# senseshift change dataset=wug dataset.path=dwug_en model=contextual measure=apd
_target_: senseshift.change.measures.Apd
