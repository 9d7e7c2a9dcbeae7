"""Training on Lightning: one stage, and recipes of several."""
