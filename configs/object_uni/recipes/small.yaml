# Your own photographs on a laptop or one GPU: a pretrained language model, and the demo's generator.
extends: demo
all_stages:
  model:
    network:
      language:
        pretrained: HuggingFaceTB/SmolVLM-256M-Instruct
        lora_rank: 8
        image_px: 128
      anchor:
        crop: {side_px: 224, stretch: true}
        cell_width: 64
        harmonics: 8
        dropout: 0.2
  data:
    world: null
stages:
  judge: null
  understanding:
    trainer: {max_steps: 700}
    model:
      # On a few hundred photographs, Muon and higher rates for the anchor overfit.
      optimizer: {algorithm: adamw, learning_rate: 1.0e-3, scales: {reader.anchor: 0.12}}
      loss: {sigmas_deg: [15, 4, 3]}
    data: {batch_size: 12, variants: 4, described_share: 0.1, text_only_ratio: 0.15}
