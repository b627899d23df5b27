# senseshift wsd trainer.accelerator=gpu trainer.precision=32-true
# Lightning's other arguments work too, as in trainer.gradient_clip_val=1. trainer.max_epochs sets model.epochs.
_target_: senseshift.training.settings.TrainerSettings
accelerator: auto  # a GPU if there is one; or cpu, gpu, cuda, mps
devices: auto  # the GPUs that jobs share out: all, the first N, or a list such as [0,2]
precision: auto  # bf16-mixed where that is faster, else 32-true; or 16-mixed, int8
