# What every stage of both models starts from.
seed_everything: 0
trainer:
  devices: 1
  default_root_dir: runs/fit
  # Samples come as one endless stream, so a stage is one epoch of trainer.max_steps steps.
  max_epochs: 1
  use_distributed_sampler: false
  val_check_interval: 0.2
  num_sanity_val_steps: 0
  log_every_n_steps: 10
  gradient_clip_val: 1.0
  enable_model_summary: false
  # Cached encoder outputs pass between validation and training.
  inference_mode: false
  callbacks:
    - class_path: shared.training.progress.StageProgressBar
    - class_path: shared.training.checkpoints.StageCheckpoint
    - class_path: shared.training.pictures.SamplePictures
  plugins:
    - class_path: shared.training.checkpoints.AtomicCheckpointIO
data:
  seed: ${seed_everything}
