# Your own photographs on a laptop or one GPU: a larger frozen encoder, with the demo's language model and generator.
extends: demo
all_stages:
  model:
    network:
      anchor:
        encoder: {pretrained: facebook/dinov2-with-registers-large}
        blocks: null
        earlier_blocks: [20]
        int8_products: true
        crop: {side_px: 140, stretch: true}
        heads_read: crop
        cell_width: 64
        width: 256
        dropout: 0.3
        # The encoder takes nearly all the time, so it sees each object once.
        flipped_share: 0.5
        mirror_average: false
        calibrate: true
  data:
    world: null
stages:
  judge: null
  understanding:
    trainer: {max_steps: 800}
    model:
      optimizer: {algorithm: adamw, learning_rate: 1.0e-3}
      loss: {sigmas_deg: [15, 4, 3]}
    data: {batch_size: 32, variants: 1, described_share: 0.1, text_only_ratio: 0.15}
