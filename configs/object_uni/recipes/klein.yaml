# Qwen3-VL-4B and FLUX.2-klein-base-4B, both with LoRA, on one 24 GB card. Both are ungated, and under Apache 2.0.
extends: paper-one-gpu
all_stages:
  model:
    network:
      autoencoder: {pretrained: &klein black-forest-labs/FLUX.2-klein-base-4B}
      generator:
        transformer: {pretrained: *klein}
        # It runs once for each caption, so it can wait on the host.
        text: {clip: null, language_model: {dtype: bfloat16, offload: true}}
      flow: {pretrained: *klein, steps: 50, stride: 1, guidance: 4.0}
stages:
  generation: &in_single_pictures
    trainer: {accumulate_grad_batches: 4}
    data: {batch_size: 1}
  novel_views:
    <<: *in_single_pictures
    # A source picture doubles the tokens, and the language model gives up its room for them.
    model:
      network:
        language: {offload: true}
