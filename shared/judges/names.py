"""The published models that `evaluate` uses unless told otherwise. `--help` reads this, so it imports nothing."""

DETECTOR = "IDEA-Research/grounding-dino-base"
CLIP = "ViT-B-16-quickgelu:openai"
ESTIMATOR = "orient-anything-v2"
VLM = "Qwen/Qwen2-VL-7B-Instruct"
INCEPTION = "published"
