# A copy of the model on every device: ARGS="--config configs/strategy/ddp.yaml".
trainer:
  # An expert that no token chose, or a head that a batch does not need, gets no gradient.
  strategy: ddp_find_unused_parameters_true
  devices: auto
