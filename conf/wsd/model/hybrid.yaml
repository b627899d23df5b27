# senseshift wsd model=hybrid
defaults:
  - /model_encoder@_here_
  - _self_

_target_: senseshift.wsd.models.linear.Hybrid
layer: auto  # the top third; or the layers to average, as in [-2,-1]
encoder_share: 0.6  # the weight of the encoder's vector, where the sentence's n-grams have 1; 0 ignores it
document_share: 0.1  # the weight of the example's document; 0 ignores it
c: 50.0  # inverse strength of the regularisation
train_on_dev: false  # there is nothing to choose, so the dev part may train too
