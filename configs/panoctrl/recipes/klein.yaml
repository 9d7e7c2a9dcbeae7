# FLUX.2-klein-base-4B with LoRA on one 24 GB card. It is ungated, and under Apache 2.0.
extends: paper
all_stages:
  model:
    network:
      text: {t5: {pretrained: null}, clip: null, language_model: {dtype: bfloat16}}
      autoencoder: {pretrained: &klein black-forest-labs/FLUX.2-klein-base-4B}
      transformer: {pretrained: *klein}
      control: {blocks: [0, 2, 4, 8, 12, 16, 20]}
      flow: {pretrained: *klein, steps: 50, stride: 1, guidance: 4.0}
stages:
  joint:
    trainer: {accumulate_grad_batches: 2}
    data: {batch_size: 2}
