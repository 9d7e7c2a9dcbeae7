"""From datasets and the procedural world to training batches."""
