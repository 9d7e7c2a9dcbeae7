# Not a generator: the autoencoder for `evaluate --faed`, with PanFusion's size, loss and rate.
stages:
  faed:
    trainer: {max_steps: 150000}
    model:
      network: {height: 512, parser: {queries: 8}}
      optimizer: {learning_rate: 1.0e-4, weight_decay: 0}
    data: {batch_size: 4, num_workers: 4}
