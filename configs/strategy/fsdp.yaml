# The transformers, their gradients and the optimiser's state, split across all devices (FSDP2): --strategy fsdp
trainer:
  strategy:
    class_path: lightning.pytorch.strategies.ModelParallelStrategy
    init_args:
      tensor_parallel_size: 1
      # One file of only the trained weights, which any number of devices can resume from.
      save_distributed_checkpoint: false
  devices: auto
