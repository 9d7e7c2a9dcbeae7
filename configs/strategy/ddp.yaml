# A copy of the model on every device: --strategy ddp
trainer:
  strategy: ddp
  devices: auto
