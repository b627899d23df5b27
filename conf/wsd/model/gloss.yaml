# senseshift wsd model=gloss model.encoder=run:senses
defaults:
  - /model_encoder@_here_
  - _self_

_target_: senseshift.wsd.models.gloss.model.Gloss
trainable_layers: auto  # the top third; or the top N, or all
gloss_encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2  # frozen, and loaded only for glosses
hierarchy: auto  # recognises WLSP's codes; or the sign between a code's levels, as '/' in plant/tree; or null
leave_out: []  # lemmas whose examples never train
gloss_pull: 0.0  # the weight of pulling each use towards its gloss, even where no other sense competes
epochs: 4  # how often training goes through the examples
learning_rate: 0.0001  # the size of the steps of training
head_rate_factor: 10  # the senses' vectors learn this many times faster than the encoder
weight_decay: 0.01  # how strongly the optimiser pulls weights towards 0
dropout: 0.0  # the part of the activations that training drops
batch_size: 16  # sentences
