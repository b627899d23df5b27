# @package _global_
# senseshift change dataset=wug dataset.path=dwug_en model=xl_durel
# Yadav and Schlechtweg (2025): XLM-R large, tuned on graded judgments of pairs of uses. It has XL-LEXEME's input.
defaults:
  - xl_lexeme
  - _self_

model:
  encoder: sachinn1/xl-durel
