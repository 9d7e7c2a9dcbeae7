# Your own photographs on a laptop or one GPU: a pretrained language model, and the demo's generator.
extends: demo
all_stages:
  model:
    network:
      language:
        pretrained: HuggingFaceTB/SmolVLM-256M-Instruct
        lora_rank: 8
        image_px: 128
      anchor: {crop_px: 168, cell_width: 64, width: 512, dropout: 0.2}
  data:
    world: null
stages:
  judge: null
  understanding:
    trainer: {max_steps: 600}
    model:
      optimizer: {learning_rate: 2.0e-3, scales: {reader.language: 0.5}}
    data: {batch_size: 12, variants: 8, described_share: 0.1, text_only_ratio: 0.1}
