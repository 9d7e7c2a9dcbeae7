# The paper recipe on one 24 GB card: FLUX in 8 bits, T5 on the host, and the batch of 4 in single pictures.
extends: paper
all_stages:
  model:
    network:
      text: {t5: {offload: true}}
      transformer: {int8: true}
stages:
  joint:
    trainer: {accumulate_grad_batches: 4}
    data: {batch_size: 1}
