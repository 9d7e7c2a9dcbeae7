# The paper recipe with a dense 4B language model, and LoRA on it and on the generator.
extends: paper
all_stages:
  model:
    network:
      language: {pretrained: Qwen/Qwen3-VL-4B-Instruct, lora_rank: 32}
      generator:
        transformer: {dtype: bfloat16, lora_rank: 64}
stages:
  understanding:
    model:
      optimizer: {scales: {reader.language: 0.2}}
  generation:
    model:
      optimizer: {scales: {generator.transformer: 1.0}}
  novel_views:
    model:
      optimizer: {scales: {generator.transformer: 1.0}}
