# @package _global_
# senseshift wsd experiment=sense_encoder dataset.name=raganato dataset.glosses=WordNet-3.0/dict tracking.name=senses
defaults:
  - override /dataset: all_words
  - override /protocol: given_split
  - override /model: gloss

save_model: true

model:
  gloss_encoder: sentence-transformers/all-MiniLM-L6-v2  # for English glosses
  gloss_pull: 0.15  # with 1, the vectors shrink to a few directions
  epochs: 1
  learning_rate: 0.00004  # at higher rates, the encoder follows people less well on pairs of uses
  head_rate_factor: 25
  # The targets of DWUG EN, so that change in them can still be measured fairly.
  leave_out: [
    afternoon, attack, bag, ball, bar, bit, chairman, chef, circle, contemplation, donkey, edge, face, fiction, gas,
    graft, grain, head, heel, include, land, lane, lass, maxim, multitude, ounce, part, pick, pin, plane, player, prop,
    quilt, rag, rally, record, relationship, risk, savage, stab, stroke, thump, tip, tree, twist, word,
  ]
