"""The language model, PoseAnchor and the generator, as plain modules."""
