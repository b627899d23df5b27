# senseshift wsd model=bert_joint model.document_weight=0.5
defaults:
  - bert_simple
  - _self_

_target_: senseshift.wsd.models.neural.Joint
document_weight: 0.0  # above 0, a second head names the document
batch_size: 16  # how many examples make one step of training
