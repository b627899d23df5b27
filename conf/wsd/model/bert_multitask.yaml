# senseshift wsd model=bert_multitask model.document_weight=1
defaults:
  - bert_simple
  - _self_

_target_: senseshift.wsd.models.neural.Multitask
document_weight: 1.0  # of the loss for naming the document
