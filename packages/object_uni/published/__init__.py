"""Other authors' published models, as adapters that `ObjectUniPipeline` runs in place of its own network."""
