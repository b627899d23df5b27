# senseshift wsd model=bert_frozen
_target_: senseshift.wsd.neural.Frozen
encoder: FacebookAI/xlm-roberta-base  # a Hugging Face name or a folder
max_length: 256  # tokens
long_sentences: window  # around the target; cut keeps the start, and drops the example if its target is lost
fold_unknown: true  # replace characters that the tokenizer does not know
layer: [-1]  # the layers to average
standardise: true  # scale the target's vector by the training part's mean and spread
optimizer: adamw  # or sgd
schedule: linear  # warm up, then fall to 0; or constant
epochs: 40
learning_rates: [0.002]  # with several, the dev part chooses
weight_decay: 0.01
batch_size: 32
