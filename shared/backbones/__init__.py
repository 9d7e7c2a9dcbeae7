"""The diffusion families, and what they have in common."""
