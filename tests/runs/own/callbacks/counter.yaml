_target_: own_callbacks.StepCounter
factor: 1
