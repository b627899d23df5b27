# senseshift wsd model=bert_frozen
defaults:
  - /model_encoder@_here_
  - _self_

_target_: senseshift.wsd.models.neural.Frozen
layer: [-1]  # the layers to average
standardise: true  # scale the target's vector by the training part's mean and spread
optimizer: adamw  # or sgd
schedule: linear  # warm up, then fall to 0; or constant
epochs: 40  # how often training goes through the examples
learning_rates: [0.002]  # with several, the dev part chooses
weight_decay: 0.01  # how strongly the optimiser pulls weights towards 0
batch_size: 32  # how many examples make one step of training
