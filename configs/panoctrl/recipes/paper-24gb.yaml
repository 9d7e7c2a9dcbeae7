# The paper recipe on one 24 GB card: FLUX in 8 bits, T5 on the host, and the batch of 4 in single pictures.
extends: paper
all_stages:
  model:
    network:
      transformer: {int8: true}
stages:
  joint:
    # Most of its prompts are in the cache. The parser's are all new, and it leaves the card to T5.
    model:
      network:
        text: {t5: {offload: true}}
    trainer: {accumulate_grad_batches: 4}
    data: {batch_size: 1}
