# senseshift wsd model=bert_simple model.trainable_layers=2
defaults:
  - /model_encoder@_here_
  - _self_

_target_: senseshift.wsd.models.neural.Simple
trainable_layers: all  # or the top N, over cached lower ones
standardise: true  # scale the target's vector by the training part's mean and spread
optimizer: adamw  # or sgd
schedule: linear  # warm up, then fall to 0; or constant
epochs: 8  # how often training goes through the examples
learning_rates: [0.00003]  # with several, the dev part chooses
head_rate_factor: 30  # the heads learn this many times faster than the encoder
weight_decay: 0.01  # how strongly the optimiser pulls weights towards 0
batch_size: 8  # how many examples make one step of training
