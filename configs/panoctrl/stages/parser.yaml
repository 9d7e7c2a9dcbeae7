model:
  stage: parser
  optimizer: {algorithm: muon, learning_rate: 3.0e-3, weight_decay: 0.1}
data:
  batch_size: 64
  variants: 1
