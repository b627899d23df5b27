# senseshift induce model=xl_durel clustering=average_linkage
# Yadav and Schlechtweg (2025): XLM-R large, tuned on graded judgments of pairs of uses. It has XL-LEXEME's input.
defaults:
  - xl_lexeme
  - _self_

encoder: sachinn1/xl-durel
