# senseshift wsd trainer.accelerator=gpu trainer.precision=bf16-mixed
_target_: senseshift.encoder.device.Hardware
accelerator: auto  # a GPU if there is one; or cpu, gpu, cuda, mps
devices: 1  # a job uses one device; [0,2] names the GPUs that jobs may take
precision: 32-true  # or bf16-mixed, 16-mixed
