model:
  stage: autoencoder
  optimizer: {algorithm: muon, learning_rate: 5.0e-3}
