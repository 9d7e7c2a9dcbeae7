# A copy of the model on every device: --strategy ddp
trainer:
  # A head that a rank's batch does not need gets no gradient there.
  strategy: ddp_find_unused_parameters_true
  devices: auto
