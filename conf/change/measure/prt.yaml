# senseshift change dataset=wug dataset.path=dwug_en model=contextual measure=prt
_target_: senseshift.change.measures.Prt
