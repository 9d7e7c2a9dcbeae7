# The transformers, their gradients and the optimiser's state, split across all devices (FSDP2): --strategy fsdp
trainer:
  strategy:
    class_path: shared.training.strategy.ShardedStrategy
  devices: auto
