# @package _global_
# senseshift change dataset=wug dataset.path=dwug_en model=contextual
defaults:
  - override /measure: apd

model:
  _target_: senseshift.change.models.contextual.Contextual
  encoder: FacebookAI/xlm-roberta-base  # a Hugging Face name, a folder, or run:NAME
  layer: auto  # the top sixth; or a layer, or [8,9,10] to average; -1 is the last
  standardise: true  # scale each dimension over the uses of ordinary words; for the score, over those of 20 or more targets
  max_uses: 200  # of each target in each period, spread over its documents
  max_length: 44  # tokens around the target
  fold_unknown: true  # replace characters that the tokenizer does not know
  markers: null  # around the target, for a word-in-context encoder: see xl_lexeme
