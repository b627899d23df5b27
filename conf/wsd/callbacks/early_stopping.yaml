# senseshift wsd model=bert_simple callbacks=early_stopping callbacks.early_stopping.patience=2
early_stopping:
  _target_: pytorch_lightning.callbacks.EarlyStopping
  monitor: dev_loss  # or dev_accuracy with mode max, which moves in coarse steps on a small dev part
  mode: min  # min if lower values of the monitored figure are better, and max if higher ones are
  patience: 3  # epochs without a gain
  min_delta: 0.0  # a smaller improvement counts as none
