model:
  stage: judge
  optimizer: {algorithm: muon, learning_rate: 4.0e-3, weight_decay: 0.1}
