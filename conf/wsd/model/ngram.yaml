# senseshift wsd model=ngram
_target_: senseshift.wsd.models.linear.Ngram
c: 50.0  # inverse strength of the regularisation
train_on_dev: false  # there is nothing to choose, so the dev part may train too
