"""Published models that look at pictures for us: detectors, CLIP and chat models."""
