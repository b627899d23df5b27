# senseshift change model=sgns_500
defaults:
  - sgns
  - _self_

dim: 500
